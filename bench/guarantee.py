"""Are the error bars true and tight? Random programs, simulated from their gates, against NumPy."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from common import qlathe
from scipy.linalg import expm

Expression = tuple[str, np.ndarray]


def encoded(array: np.ndarray) -> Expression:
    return f"encode({array.tolist()})", array


def random_matrix(random: np.random.Generator, size: int, depth: int) -> Expression:
    data = random.normal(size=(size, size)) / np.sqrt(size)
    if depth == 0:
        return encoded(data + 1j * data[::-1] if random.random() < 0.2 else data)
    text, matrix = random_matrix(random, size, depth - 1)
    other, other_matrix = encoded(data)
    hermitian, hermitian_matrix = encoded(data + data.T)
    shift = round(1.5 * float(np.linalg.norm(matrix, 2)) + 0.1, 2)
    unit = np.eye(size)
    choices = [
        (f"({text} - 0.7 * {other})", matrix - 0.7 * other_matrix),
        (f"({text} @ {other})", matrix @ other_matrix),
        (f"adjoint({text})", matrix.conj().T),
        (f"inverse({text} + {shift} * identity({size}))", np.linalg.inv(matrix + shift * unit)),
        (f"(evolve({hermitian}, 0.8) @ {text})", expm(-0.8j * hermitian_matrix) @ matrix),
        (
            f"(polynomial({hermitian}, [0.5, -1, 0.3]) + {text})",
            0.5 * unit - hermitian_matrix + 0.3 * hermitian_matrix @ hermitian_matrix + matrix,
        ),
    ]
    return choices[random.integers(len(choices))]


def error_over_bound(seed: int) -> float:
    random = np.random.default_rng(seed)
    size = int(random.integers(2, 7))
    text, matrix = random_matrix(random, size, int(random.integers(3)))
    (left, u), (right, v) = (encoded(random.normal(size=size)) for _ in range(2))
    within = float(10 ** random.uniform(-3, -1))
    readouts = [
        (f"estimate(adjoint({left}) @ {text} @ {right}", u @ matrix @ v),
        (f"estimate_norm({text} @ {right}", np.linalg.norm(matrix @ v)),
    ]
    readout, wanted = readouts[int(seed % 3 == 0)]
    with tempfile.NamedTemporaryFile("w", suffix=".qla") as program:
        print(f"output r = {readout}, within = {within})", file=program, flush=True)
        flags = ["--json", "--threads", "1", "--seed", str(seed)]
        value = qlathe("run", program.name, *flags).json()["outputs"]["r"]["value"]
    result = complex(value["re"], value["im"]) if isinstance(value, dict) else value
    return float(abs(result - wanted)) / within


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=300)
    with ThreadPoolExecutor(2) as pool:
        errors = np.array(list(pool.map(error_over_bound, range(parser.parse_args().programs))))
    print(f"outside `within`: {np.sum(errors > 1)} of {len(errors)}, at 95% confidence")
    print(f"95th percentile of the error: {np.percentile(errors, 95):.2f} of `within`")
