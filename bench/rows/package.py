import math
import sys
from typing import Any

import numpy as np
import qlathe
from common import execute

from rows import Ours, Peer, Trial, Workshop, job
from rows.compiling import ERROR, qiskit_clifford_t


@job("Python", "Starting Python and importing", 1)
def importing(_shop: Workshop, _size: int) -> Trial:
    """A new process, with the interpreter's own start."""
    return Trial("None", Ours(call=lambda: execute(sys.executable, "-c", "import qlathe")))


@job("Python", "Counting a NumPy array", 8, 256)
def count_array(shop: Workshop, size: int) -> Trial:
    """An expression that encodes a random matrix. The peers only have formulas for that."""
    matrix = shop.normal(size, size)

    def count() -> Any:
        return qlathe.count(qlathe.circuit(qlathe.encode(matrix), error=ERROR), threads=1)

    return Trial(f"{size} x {size}", Ours(call=count), is_right=lambda ours: ours.total.t > 0)


@job(
    "Python",
    "Qiskit circuit to Qiskit circuit",
    1,
    24,
    limit="The circuit passes through Qiskit's own OpenQASM 3 writer and parser, which are Python.",
)
def round_trip(shop: Workshop, layers: int) -> Trial:
    """`to_qiskit` takes layers of random gates on four qubits to Clifford+T, to 1e-3, beside
    Qiskit's own passes. Both results are multiplied out, and Qiskit is allowed three times the
    error."""
    from qiskit import QuantumCircuit
    from qiskit.quantum_info import Operator

    circuit = QuantumCircuit(4)
    for layer in range(layers):
        for qubit in range(4):
            circuit.u(*(shop.draws.uniform(0, math.tau) for _ in range(3)), qubit)
        for qubit in range(layer % 2, 3, 2):
            circuit.cx(qubit, qubit + 1)

    def compiled() -> Any:
        return qlathe.to_qiskit(circuit, error=ERROR, unitary=True, no_ancillas=True, threads=1)

    def distance(other: Any) -> float:
        ratio = Operator(other).data @ Operator(circuit).data.conj().T
        return float(np.linalg.norm(ratio / np.sign(np.trace(ratio)) - np.eye(16), 2))

    peer = Peer(
        "Qiskit",
        [lambda: qiskit_clifford_t(circuit, ERROR)],
        lambda ours, theirs: distance(ours) <= ERROR and distance(theirs) <= 3 * ERROR,
    )
    return Trial(f"{12 * layers} rotations", Ours(call=compiled), [peer])
