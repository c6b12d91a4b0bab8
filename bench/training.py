"""Training a network and filling a kernel matrix, against PennyLane's lightning.qubit.

Both sides get one thread, the same circuits, data, starting weights and optimiser. Times are CPU
seconds. Those of qlathe are of the whole process; those of PennyLane leave out importing it.
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pennylane as qml
from common import qlathe
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
WITHIN = 0.01
RATE = 0.05
ROWS = 8

TRAINING = """import neural
import training
let x = read("x.npy")
let net = record(neural.layered(x.shape[1], {qubits}, {layers}), weights = read("w.npy"))
output result = neural.train(net, x, read("y.npy"), {steps}, {within}, batch = none,
                             optimizer = training.sgd({rate})).weights
"""
KERNEL = """import kernels
output result = kernels.matrix(kernels.entangling(0.3), read("x.npy"), {within})
"""


def run_qlathe(text: str, arrays: dict[str, Array], *flags: str) -> tuple[Array, float]:
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            np.save(Path(folder) / f"{name}.npy", array)
        program = Path(folder) / "program.qla"
        program.write_text(text)
        done = qlathe("run", program, "--json", "--threads", 1, *flags)
    return np.array(done.json()["outputs"]["result"]["value"]), done.cpu


def train(x: Array, y: Array, start: Array, qubits: int, steps: int, method: str) -> Array:
    """PennyLane differentiates the circuit in its angles; the chain rule is left to NumPy."""
    count = len(start) // 2
    device = qml.device("lightning.qubit", wires=qubits)

    def tape(angles: Array) -> Any:
        gates: list[Any] = []
        for layer in angles.reshape(-1, qubits, 2):
            if gates:
                gates += [qml.CZ([q, q + 1]) for q in range(qubits - 1)]
            for q, (about_x, about_y) in enumerate(layer):
                gates += [qml.RX(about_x, q), qml.RY(about_y, q)]
        return qml.tape.QuantumScript(gates, [qml.expval(qml.Z(0))])

    taken = x[:, np.arange(count) % x.shape[1]]
    weights = start
    for _ in range(steps):
        angles = weights[:count] + weights[count:] * taken
        if method == "adjoint":
            config = qml.devices.ExecutionConfig(gradient_method="adjoint")
            values, slopes = device.execute_and_compute_derivatives(list(map(tape, angles)), config)
        else:
            shifts = np.pi / 2 * np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
            read = np.array([device.execute(list(map(tape, row + shifts))) for row in angles])
            values, slopes = read[:, 0], (read[:, 1 : count + 1] - read[:, count + 1 :]) / 2
        pull = 2 * (np.array(values) - y)[:, None] * np.array(slopes)
        weights = weights - RATE * np.hstack([pull, pull * taken]).mean(axis=0)
    return weights


def fill_kernel(x: Array, method: str) -> Array:
    qubits = x.shape[1]
    device = qml.device("lightning.qubit", wires=qubits)

    def feature_map(row: Array) -> list[Any]:
        v = 0.3 * row
        gates = [qml.Hadamard(q) for q in range(qubits)]
        for k in range(qubits):
            gates.append(qml.RZ(2 * v[k], k))
            gates += [qml.IsingZZ(2 * (np.pi - v[j]) * (np.pi - v[k]), [j, k]) for j in range(k)]
        return gates * 2

    maps = list(map(feature_map, x))
    if method == "state vectors":
        states = np.array(device.execute([qml.tape.QuantumScript(m, [qml.state()]) for m in maps]))
        return np.asarray(np.abs(states.conj() @ states.T) ** 2)
    undone = [[gate.adjoint() for gate in gates[::-1]] for gates in maps]
    rows, cols = np.triu_indices(len(x), 1)
    read = [qml.probs(wires=range(qubits))]
    tapes = [
        qml.tape.QuantumScript(maps[i] + undone[j], read) for i, j in zip(rows, cols, strict=True)
    ]
    table = np.eye(len(x))
    table[rows, cols] = table[cols, rows] = np.array(device.execute(tapes))[:, 0]
    return table


def compare(
    task: str,
    text: str,
    arrays: dict[str, Array],
    peer: Callable[[str], Array],
    methods: list[str],
    short: bool,
) -> None:
    """A long job leaves out the slow ways: Clifford+T gates, and the first of `methods`."""
    ideal, ideal_seconds = run_qlathe(text, arrays, "--after", "estimation")
    compiled, compiled_seconds = run_qlathe(text, arrays) if short else (ideal, None)
    cells = [task, f"{ideal_seconds:.2f} s", f"{compiled_seconds:.2f} s" if short else ""]
    for method in methods:
        if not short and method == methods[0]:
            cells.append("")
            continue
        start = time.process_time()
        exact = peer(method)
        seconds = time.process_time() - start
        if max(np.abs(ideal - exact).max(), np.abs(compiled - exact).max()) > 3 * WITHIN:
            raise RuntimeError(f"{task}: qlathe and PennyLane disagree")
        cells.append(f"{seconds:.2f} s ({seconds / ideal_seconds:.2g}x)")
    print(f"| {' | '.join(cells)} |", flush=True)


def compare_training(qubits: int, layers: int, steps: int, short: bool) -> None:
    rng = np.random.default_rng(qubits)
    x, y = rng.normal(size=(ROWS, 4)), rng.choice([-1.0, 1.0], ROWS)
    w = rng.normal(size=4 * qubits * layers)
    compare(
        f"{qubits} qubits, {layers} layers, {steps} steps of {ROWS} rows",
        TRAINING.format(qubits=qubits, layers=layers, steps=steps, within=WITHIN, rate=RATE),
        {"x": x, "y": y, "w": w},
        lambda method: train(x, y, w, qubits, steps, method),
        ["parameter shift", "adjoint"],
        short,
    )


def compare_kernel(qubits: int, rows: int, short: bool) -> None:
    x = np.random.default_rng(qubits).normal(size=(rows, qubits))
    compare(
        f"{qubits} qubits, {rows} rows",
        KERNEL.format(within=WITHIN),
        {"x": x},
        lambda method: fill_kernel(x, method),
        ["overlap", "state vectors"],
        short,
    )


def print_header(*columns: str) -> None:
    columns = (columns[0], "Ideal rotations", "Clifford+T", *columns[1:])
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")


if __name__ == "__main__":
    print_header("Network", "lightning, parameter shift", "lightning, adjoint")
    for network in [(2, 2, 30), (4, 3, 10), (8, 2, 3), (12, 2, 1)]:
        compare_training(*network, short=True)
    for network in [(2, 2, 300), (4, 3, 100), (8, 2, 60), (12, 2, 40), (16, 4, 3), (8, 8, 4)]:
        compare_training(*network, short=False)
    print_header("Kernel matrix", "lightning, overlap circuits", "lightning, state vectors")
    for kernel in [(4, 80), (8, 30)]:
        compare_kernel(*kernel, short=True)
    for kernel in [(4, 300), (12, 100), (16, 30), (18, 20)]:
        compare_kernel(*kernel, short=False)
