"""Steps and CPU time of placement and routing, beside wisq's DASCOT on wisq's own floor plan.

Both get the same CNOT and T gates, with T states always ready and no reaction time. A step of wisq
holds a whole CNOT, which is two of qlathe's, so qlathe's are halved and rounded up.
Run `pip install wisq==0.2.7` first. Its installer asks for Java 21, which Debian 12 lacks, so it is
not in requirements.txt; its mapper runs without Java.
Usage: routing_peers.py [--full]
"""

import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from common import BUILT, execute, timed
from qiskit import QuantumCircuit
from wisq.architecture import square_sparse_layout
from wisq.dascot import run_dascot

Gates = list[tuple[int, ...]]


def random_gates(qubits: int, count: int, t_share: float) -> Gates:
    draw = random.Random(qubits)
    return [
        tuple(draw.sample(range(qubits), 1 if draw.random() < t_share else 2)) for _ in range(count)
    ]


def toffoli_chain(toffolis: int) -> Gates:
    """The CNOT and T gates of a ladder of textbook Toffolis."""
    gates: Gates = []
    for a in range(0, 2 * toffolis, 2):
        b, c = a + 1, a + 2
        gates += [(b, c), (c,), (a, c), (c,), (b, c), (c,), (a, c), (b,), (c,)]
        gates += [(a, b), (a,), (b,), (a, b)]
    return gates


def by_qlathe(gates: Gates, qubits: int, floor: dict[str, Any], folder: Path) -> tuple[int, float]:
    letters = dict.fromkeys(floor["alg_qubits"], "o") | dict.fromkeys(floor["magic_states"], "P")
    width, height = floor["width"], floor["height"]
    rows = ["".join(letters.get(y * width + x, ".") for x in range(width)) for y in range(height)]
    lines = [
        f"{width + 2} {height + 2}",
        *(f"#{row}#" for row in ["#" * width, *rows, "#" * width]),
    ]
    lines += [str(qubits), *(f"{gate[0]} {gate[-1]}" for gate in gates)]
    path = folder / "job.txt"
    path.write_text("\n".join(lines))
    steps, seconds = execute(BUILT / "bench_routing", path).text.split()
    return (int(steps) + 1) // 2, float(seconds)


def by_wisq(gates: Gates, qubits: int, floor: dict[str, Any], folder: Path) -> tuple[int, float]:
    circuit = QuantumCircuit(qubits)
    for gate in gates:
        (circuit.cx if len(gate) == 2 else circuit.t)(*gate)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    (_, steps), seconds = timed(
        lambda: run_dascot(circuit, gates, floor, folder / "wisq.json", 1800)
    )
    return len(steps), seconds


def main() -> None:
    cases = {
        "random CNOTs": random_gates(16, 150, 0),
        "random, 1/4 T": random_gates(25, 100, 0.25),
        "Toffoli ladder": toffoli_chain(7),
    }
    if "--full" in sys.argv:
        cases["random CNOTs, wide"] = random_gates(100, 400, 0)
        cases["random, 1/4 T, wide"] = random_gates(64, 400, 0.25)
    print(f"{'':20} qubits  gates  steps   wisq      CPU s       wisq")
    with tempfile.TemporaryDirectory() as folder:
        for name, gates in cases.items():
            qubits = 1 + max(map(max, gates))
            floor = square_sparse_layout(qubits, magic_states="all_sides")
            steps, seconds = by_qlathe(gates, qubits, floor, Path(folder))
            their_steps, their_seconds = by_wisq(gates, qubits, floor, Path(folder))
            print(
                f"{name:20}{qubits:7}{len(gates):7}{steps:7}{their_steps:7}"
                f"{seconds:11.4f}{their_seconds:11.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
