"""The mean of examples/gpr.qla, beside the best known algorithm put together from Qualtran's parts.

The baseline has the optimal polynomial for 1/x, a prolate window, and qlathe's own analysis, in
which a loading error enters once. It is given the sign of the answer and its phase gradient for
nothing, and the best of a grid of ways to divide the error.
"""

import argparse
import itertools
import math
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from common import ROOT, qlathe, table_head, table_line
from loading_peers import (
    Cost,
    Reals,
    gates_of,
    qualtran_assembled_matrix,
    qualtran_matrix,
    qualtran_state,
)
from qualtran.bloqs.rotations.phase_gradient import AddIntoPhaseGrad

PROGRAM = ROOT / "examples" / "gpr.qla"
NOISE = 0.5
# Half of M times the half-width, for the prolate window that fails 5% of the time.
QUERIES_FOR_EACH_UNIT = 2.56
SHARES = (0.01, 0.04, 0.12)
SMALL_SHARE = 0.01


def system_of(rows: int) -> tuple[Reals, Reals, Reals]:
    """The matrix and the two vectors, as the program itself computes them."""
    text = PROGRAM.read_text().split("let A =")[0] + (
        "output K = rbf_kernel(x, x, scale = 1.0)\n"
        "output k = rbf_kernel(x, query, scale = 1.0)\n"
        "output y = train[:, 2]\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.qla"
        path.write_text(text)
        data = PROGRAM.parent / "data" / "penguins.csv"
        outputs = qlathe("run", path, "--json", rows=rows, data=data).json()["outputs"]
    kernel, k, y = (np.array(outputs[name]["value"], dtype=float) for name in "Kky")
    return kernel + NOISE**2 * np.eye(rows), k.ravel(), y


def inverse_polynomial(gap: float, error: float) -> tuple[int, float]:
    """The degree and the height of the best odd polynomial for 1/x (arXiv:2507.15537)."""
    ratio = (1 - gap) / (1 + gap)
    half = math.ceil(math.log(error * gap / (1 + gap)) / math.log(ratio))

    def growth(x: Reals) -> Reals:
        angle = np.arccosh((1 + gap**2 - 2 * x**2) / (1 - gap**2))
        return np.asarray(np.cosh(half * angle) - ratio * np.cosh((half - 1) * angle))

    inside = np.linspace(0.001, 0.999, 999) * gap
    return 2 * half - 1, float(np.max((1 - growth(inside) / growth(np.zeros(1))) / inside))


@cache
def phase_t_count(bits: int) -> float:
    return min(gates_of(AddIntoPhaseGrad(bits, bits)).t, 3.0 * bits)


def baseline(
    system: tuple[Reals, Reals, Reals], within: float, encode: Callable[[Reals, float], Cost]
) -> float:
    matrix, k, y = system
    least = NOISE**2
    error = within / float(np.linalg.norm(k) * np.linalg.norm(y))
    states = sum(
        qualtran_state(v / np.linalg.norm(v), SMALL_SHARE * error * least).t for v in (k, y)
    )
    reflection = 4 * (len(matrix) - 1).bit_length()
    encodings = {share: encode(matrix, share * error * least**2) for share in SHARES}
    costs = []
    for (loading, encoding), truncation in itertools.product(encodings.items(), SHARES):
        degree, height = inverse_polynomial(
            least / encoding.alpha, truncation * error * encoding.alpha
        )
        alpha = height / encoding.alpha
        bits = math.ceil(math.log2(math.pi * degree * alpha / (SMALL_SHARE * error)))
        query = degree * (encoding.t + reflection + phase_t_count(bits)) + states
        left = (1 - loading - truncation - 3 * SMALL_SHARE) * error
        costs.append(query * QUERIES_FOR_EACH_UNIT * alpha / left)
    return min(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[16, 32, 64])
    parser.add_argument("--within", type=float, default=0.05)
    options = parser.parse_args()
    print(
        table_head(
            "Rows", "qlathe, T", "With `SparseMatrix`", "Ratio", "With `QROAMClean`", "Ratio"
        )
    )
    for rows in options.rows:
        counted = qlathe(
            "count", PROGRAM, "--output=mean", "--json", rows=rows, within=options.within
        )
        ours = counted.json()["total"]["t"]
        system = system_of(rows)
        cells = [f"{rows}", f"{ours:.2g}"]
        for encode in (qualtran_matrix, qualtran_assembled_matrix):
            theirs = baseline(system, options.within, encode)
            cells += [f"{theirs:.2g}", f"{theirs / ours:.1f}"]
        print(table_line(*cells), flush=True)


if __name__ == "__main__":
    main()
