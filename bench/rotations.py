"""Rotation synthesis: qlathe beside Qiskit, pygridsynth and NWQEC, on the same angles.

Usage: python bench/rotations.py [--angles N] [--errors 1e-3 1e-10 ...]
Needs build/bench/bench_rotations, and the packages of bench/requirements.txt.

The epsilon of Qiskit and pygridsynth is twice the operator norm, and NWQEC's is the operator norm.
To check that, every peer's output is multiplied out: the last column is its worst operator-norm
distance, up to global phase, as a share of the error asked for.
"""

import argparse
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath
import nwqec
from common import BUILT, execute, table_head, timed
from pygridsynth.gridsynth import gridsynth_gates
from qiskit.synthesis import gridsynth_rz

EIGHTH_TURNS = {"t": 1, "s": 2, "z": 4, "sdg": 6, "tdg": 7}


@dataclass(frozen=True)
class Peer:
    name: str
    synthesize: Callable[[float, float], Any]
    """Takes the angle and the operator-norm error. Only this is timed."""
    gates: Callable[[Any], list[str]]
    """The names of the result's gates, in the order in which they act."""
    least_error: float = 0


def run_nwqec(angle: float, error: float) -> Any:
    circuit = nwqec.Circuit(1)
    circuit.rz(0, angle)
    return nwqec.to_clifford_t(circuit, epsilon=error)


PEERS = [
    Peer(
        "Qiskit",
        lambda angle, error: gridsynth_rz(angle, 2 * error),
        lambda circuit: [instruction.name for instruction in circuit.data],
    ),
    Peer(
        "pygridsynth",
        lambda angle, error: gridsynth_gates(
            mpmath.mpf(angle), mpmath.mpf(2 * error), up_to_phase=True
        ),
        lambda word: [letter for letter in reversed(word.lower()) if letter != "w"],
    ),
    Peer(
        "NWQEC",
        run_nwqec,
        lambda circuit: [
            line.split()[0] for line in circuit.to_qasm().splitlines() if line.endswith("q[0];")
        ],
        least_error=1e-20,  # At 1e-30 it did not finish within minutes.
    ),
]


@mpmath.workdps(100)
def distance(gates: list[str], angle: float) -> float:
    """The least operator-norm distance from Rz(angle) to a phase times the gates."""
    half_root = mpmath.sqrt(0.5)
    matrices = {
        "h": mpmath.matrix([[1, 1], [1, -1]]) * half_root,
        "x": mpmath.matrix([[0, 1], [1, 0]]),
        "y": mpmath.matrix([[0, -1j], [1j, 0]]),
    } | {name: mpmath.diag([1, mpmath.expjpi(n / 4)]) for name, n in EIGHTH_TURNS.items()}
    product = mpmath.eye(2)
    for gate in gates:
        product = matrices[gate] * product
    trace = product[0, 0] + product[1, 1] * mpmath.expj(-angle)
    return float(mpmath.sqrt(abs(2 - abs(trace))))


def print_row(error: float, name: str, t_count: float, seconds: float, worst: str) -> None:
    print(f"| {error:g} | {name} | {t_count:.1f} | {seconds * 1e3:.3f} | {worst} |", flush=True)


def measure_qlathe(angles: list[float], error: float) -> None:
    output = execute(BUILT / "bench_rotations", error, given="\n".join(map(repr, angles))).text
    for line in output.splitlines():
        method, t_count, seconds = line.split()
        print_row(error, f"qlathe {method}", float(t_count), float(seconds), "")


def measure_peer(peer: Peer, angles: list[float], error: float) -> None:
    peer.synthesize(0.1, error)  # Leaves start-up out of the time.
    results, seconds = timed(lambda: [peer.synthesize(angle, error) for angle in angles])
    words = [peer.gates(result) for result in results]
    t_count = sum(word.count("t") + word.count("tdg") for word in words) / len(angles)
    worst = max(map(distance, words, angles)) / error
    print_row(error, peer.name, t_count, seconds / len(angles), f"{worst:.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--angles", type=int, default=40, help="at most 402")
    parser.add_argument("--errors", type=float, nargs="+", default=[1e-3, 1e-10, 1e-30])
    arguments = parser.parse_args()
    # Peers pass the angle on in decimal, NWQEC with six places. Multiples of 1/64 survive that.
    grid = range(1, math.ceil(2 * math.pi * 64))
    angles = [n / 64 for n in random.Random(1).sample(grid, arguments.angles)]
    print(table_head("Error", "Method", "Mean T", "CPU ms", "Worst distance / error"))
    for error in arguments.errors:
        measure_qlathe(angles, error)
        for peer in PEERS:
            if error >= peer.least_error:
                measure_peer(peer, angles, error)


if __name__ == "__main__":
    main()
