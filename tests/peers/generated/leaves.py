"""Encodings of data and gates. Each maker gives a term of the shape, or nothing if it has none."""

import functools

import numpy as np
from qiskit.quantum_info import Operator, Pauli
from scipy.linalg import block_diag, expm

from .circuits import Circuit
from .terms import GATES, QISKIT_GATES, Term, call, literal, qubits_of

MATRIX_METHODS = ["frobenius", "sketched", "row_norm", "max_entry", "row_sum", "banded", "sparse"]
LOOKUP_METHODS = ["unary", "paired", "select_swap", "borrowed", "parallel", "bucket_brigade"]


def encoded(x, method=None):
    return Term(call("encode", x, method=method), x, np.linalg.norm(x))


def data(dice, rows, cols):
    method = dice.maybe(dice.choice(MATRIX_METHODS), 0.4 if min(rows, cols) > 1 else 0)
    x = dice.data(rows, cols)
    return encoded(x[:, 0] if cols == 1 and dice.chance(0.5) else x, method)


def gram(dice, rows, cols):
    if rows == cols:
        x = dice.data(rows, dice.randint(1, 4))
        return Term(call("gram", x), x @ x.conj().T, np.linalg.norm(x) ** 2)


def row_states(dice, rows, cols):
    if rows % cols == 0:
        x = dice.data(cols, rows // cols)
        x[~x.any(axis=1), -1] = 1
        states = [(row / np.linalg.norm(row))[:, None] for row in x]
        return Term(call("row_states", x), block_diag(*states), 1)


def lookup(dice, rows, cols):
    if rows != cols or (qubits_of(rows) or 0) < 2:
        return None
    borrow = dice.randrange(qubits_of(rows) - 1) if dice.chance(0.3) else 0
    bits = dice.randrange(1, qubits_of(rows) - borrow)
    addresses = rows >> (bits + borrow)
    table = dice.arrays.integers(0, 2**bits, dice.randint(addresses // 2 + 1, addresses))
    words = np.pad(table, (0, addresses - len(table)))
    index = np.arange(rows)
    matrix = np.eye(rows)[:, index ^ words[index % addresses] * addresses]
    method = dice.maybe(dice.choice(LOOKUP_METHODS), 0.7)
    return Term(call("lookup", table, bits, method=method, borrow=borrow or None), matrix, 1)


def basis(dice, rows, cols):
    if cols == 1:
        i = dice.randrange(rows)
        return Term(call("basis", i, rows), np.eye(rows)[i], 1)


def uniform(dice, rows, cols):
    if cols == 1:
        return Term(call("uniform", rows), np.ones(rows) / np.sqrt(rows), 1)


def dicke(dice, rows, cols):
    if cols == 1 and (qubits := qubits_of(rows)):
        ones = dice.randint(0, qubits)
        state = np.bitwise_count(np.arange(rows)) == ones
        return Term(call("dicke", qubits, ones), state / np.sqrt(state.sum()), 1)


def identity(dice, rows, cols):
    if rows == cols:
        return Term(call("identity", rows), np.eye(rows), 1)


def fourier(dice, rows, cols):
    if rows == cols and qubits_of(rows) is not None:
        return Term(call("qft", rows), np.fft.ifft(np.eye(rows), norm="ortho"), 1)


def pauli_string(dice, qubits):
    return "".join(dice.choices("IXYZ", k=qubits))


def paulis(dice, rows, cols, real=False):
    if rows != cols or not (qubits := qubits_of(rows)):
        return None
    weights = dice.data(dice.pick(1, 2, 3, 4, 6, 20), 1, real)[:, 0]
    terms = [(weight, pauli_string(dice, qubits)) for weight in weights]
    text = ", ".join(f"[{literal(weight)}, {string!r}]" for weight, string in terms)
    matrix = sum(weight * Pauli(string).to_matrix() for weight, string in terms)
    return Term(f"pauli_sum([{text}])", matrix, abs(weights).sum())


def gate(dice, rows, cols):
    if names := [name for name in GATES if 2 ** QISKIT_GATES[name].num_qubits == rows == cols]:
        text, operation = dice.gate(dice.choice(names))
        return Term(text, Operator(operation).data, 1)


def placed(term, qubits, of):
    whole = Operator(np.eye(2**of)).compose(Operator(term.matrix), qargs=qubits)
    return Term(call("on", term, qubits, of=of), whole.data, term.alpha, (term,))


def sequence(dice, rows, cols):
    if rows != cols or not (qubits := qubits_of(rows)):
        return None
    steps, angles, matrices = [], [], []
    for _ in range(dice.randint(1, 8)):
        if dice.chance(0.5):
            string = pauli_string(dice, qubits)
            angles.append(dice.angle())
            steps.append(repr(string))
            matrices.append(expm(-0.5j * angles[-1] * Pauli(string).to_matrix()))
        else:
            wires = dice.sample(range(qubits), dice.randint(1, min(qubits, 3)))
            step = placed(gate(dice, 2 ** len(wires), 2 ** len(wires)), wires, qubits)
            steps.append(step.text)
            matrices.append(step.matrix)
    matrix = functools.reduce(np.matmul, reversed(matrices))
    return Term(call("sequence", f"[{', '.join(steps)}]", angles), matrix, 1)


def qasm_file(dice, rows, cols):
    if rows == cols and (qubits := qubits_of(rows)):
        circuit, name = Circuit(dice, unitary_on=qubits), f"{dice.getrandbits(32)}.qasm"
        return Term(call("qasm", repr(name)), circuit.operator(), 1, file=(name, circuit.text()))


def matrix_market_file(dice, rows, cols):
    if min(rows, cols) > 1:
        x, name = dice.data(rows, cols).astype(complex), f"{dice.getrandbits(32)}.mtx"
        lines = ["%%MatrixMarket matrix coordinate complex general"]
        lines.append(f"{rows} {cols} {np.count_nonzero(x)}")
        lines += [f"{i + 1} {j + 1} {z.real} {z.imag}" for (i, j), z in np.ndenumerate(x) if z]
        text = call("encode", call("read", repr(name)))
        return Term(text, x, np.linalg.norm(x), file=(name, "\n".join(lines)))


MAKERS = [data] * 5 + [gram, row_states, lookup, basis, uniform, dicke, identity, fourier]
MAKERS += [paulis, paulis, gate, gate, sequence, qasm_file, matrix_market_file]
