"""Whole circuits with rotations, compiled to Clifford+T by qlathe, Qiskit and NWQEC.

Usage: python bench/rotation_circuits.py [--error E]
Needs build/qlathe, and the packages of bench/requirements.txt.

All three read the same OpenQASM 2 and get the same total error. The peers take an error for each
rotation, so it is divided equally among the rotations that are left once Qiskit has merged what it
can. Each peer is also tried with the smallest rotations dropped beforehand, and its best is shown.
"""

import argparse
import math
import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nwqec
from common import qlathe, table_head, timed
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.synthesis import gridsynth_rz, synth_qft_full

MODES = [[], ["--mixing", "on"], ["--unitary"], ["--unitary", "--no-ancillas"]]
CLIFFORDS = ["h", "s", "sdg", "x", "y", "z", "cx", "swap"]


def ising(side: int, steps: int) -> QuantumCircuit:
    """Trotter steps of the transverse-field Ising model on a square lattice."""
    circuit = QuantumCircuit(side * side)
    for _ in range(steps):
        for site in range(side * side):
            if site % side + 1 < side:
                circuit.rzz(0.2, site, site + 1)
            if site + side < side * side:
                circuit.rzz(0.2, site, site + side)
        circuit.rx(0.34, range(side * side))
    return circuit


def ansatz(qubits: int, layers: int) -> QuantumCircuit:
    """Random one-qubit unitaries between bricks of CX gates: no two angles are related."""
    generator = random.Random(1)
    circuit = QuantumCircuit(qubits)
    for layer in range(layers):
        for qubit in range(qubits):
            circuit.u(*(generator.uniform(0, math.tau) for _ in range(3)), qubit)
        for qubit in range(layer % 2, qubits - 1, 2):
            circuit.cx(qubit, qubit + 1)
    return circuit


def distance_from_exact(angle: float) -> float:
    """The operator norm between Rz(angle) and the nearest rotation by a multiple of pi/4."""
    return abs(math.remainder(angle, math.pi / 4)) / 2


def rounded(circuit: QuantumCircuit, allowance: float) -> tuple[QuantumCircuit, float, int]:
    """Rounds the nearly exact angles that the allowance covers.

    Returns the circuit, the error spent and the number of rotations that remain.
    """
    distances = {
        position: distance_from_exact(float(gate.params[0]))
        for position, gate in enumerate(circuit.data)
        if gate.name == "rz"
    }
    spent = 0.0
    exact = set()
    for position, distance in sorted(distances.items(), key=lambda item: item[1]):
        if spent + distance > allowance:
            break
        spent += distance
        exact.add(position)
    result = circuit.copy_empty_like()
    for position, gate in enumerate(circuit.data):
        if position not in exact:
            result.append(gate)
            continue
        eighths = round(float(gate.params[0]) / (math.pi / 4)) % 8
        for step in [result.s] * (eighths // 2) + [result.t] * (eighths % 2):
            step(gate.qubits[0])
    return result, spent, len(distances) - len(exact)


def qiskit_t_count(circuit: QuantumCircuit, error: float) -> int:
    """Each distinct angle is synthesised once. Qiskit's epsilon is twice the operator norm."""
    costs: dict[float, int] = {}
    total = 0
    for gate in circuit.data:
        if gate.name == "rz":
            angle = float(gate.params[0])
            if angle not in costs:
                counts = gridsynth_rz(angle, 2 * error).count_ops()
                costs[angle] = counts.get("t", 0) + counts.get("tdg", 0)
            total += costs[angle]
        total += gate.name in ("t", "tdg")
    return total


def nwqec_t_count(circuit: QuantumCircuit, error: float) -> int:
    with tempfile.NamedTemporaryFile(suffix=".qasm") as file:
        qasm2.dump(circuit, file.name)
        counts = nwqec.to_clifford_t(nwqec.load_qasm(file.name), epsilon=error).count_ops()
    return int(counts.get("t", 0) + counts.get("tdg", 0))


def measure_peer(
    t_count: Callable[[QuantumCircuit, float], int], circuit: QuantumCircuit, error: float
) -> tuple[int, float]:
    """The least T count, and the CPU time of the synthesis that gave it."""
    merged = transpile(circuit, basis_gates=[*CLIFFORDS, "rz"], optimization_level=2)
    results: dict[int, tuple[int, float]] = {}
    for part in (1e-6, 0.5, 0.8):
        trimmed, spent, rotations = rounded(merged, part * error)
        if rotations not in results:
            results[rotations] = timed(partial(t_count, trimmed, (error - spent) / rotations))
    return min(results.values())


def measure_qlathe(source: Path, error: float, flags: list[str]) -> tuple[float, int, float]:
    """The mean T count, the qubits and the CPU time of the whole command."""
    done = qlathe("count", source, "--json", "--error", error, "--threads", 1, *flags)
    total = done.json()["total"]
    return total["t"], total["qubits"], done.cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--error", type=float, default=1e-3)
    error = parser.parse_args().error
    circuits = {
        "QFT, 32 qubits": synth_qft_full(32),
        "Ising, 6 x 6, 10 steps": ising(6, 10),
        "Random ansatz, 12 x 12": ansatz(12, 12),
    }
    print(table_head("Circuit", "Compiler", "Mean T", "Qubits", "CPU s"))
    for name, circuit in circuits.items():
        plain = transpile(circuit, basis_gates=[*CLIFFORDS, "rz", "u3"], optimization_level=0)
        with tempfile.NamedTemporaryFile(suffix=".qasm") as file:
            qasm2.dump(plain, file.name)
            rows = {
                " ".join(["qlathe", *flags]): measure_qlathe(Path(file.name), error, flags)
                for flags in MODES
            }
        for peer, t_count in (("Qiskit", qiskit_t_count), ("NWQEC", nwqec_t_count)):
            count, seconds = measure_peer(t_count, plain, error)
            rows[peer] = count, circuit.num_qubits, seconds
        for compiler, (mean, qubits, seconds) in rows.items():
            print(f"| {name} | {compiler} | {mean:,.0f} | {qubits} | {seconds:.3f} |", flush=True)


if __name__ == "__main__":
    main()
