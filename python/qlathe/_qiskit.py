"""Circuits to and from Qiskit, by way of OpenQASM 3."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING

from qlathe._commands import compile
from qlathe._data import qasm_text
from qlathe._expression import Expression, named
from qlathe._request import Flag, Params, Source

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_HEADER = ("//", "OPENQASM ", "include ", "qubit[", "bit[", "gphase(")


def to_qiskit(source: Source, params: Params = None, **flags: Flag) -> QuantumCircuit:
    """The compiled circuit, with every gate written out."""
    from qiskit import qasm3

    lines = compile(source, params, to=None, flat=True, emit="qasm3", **flags).splitlines()
    start = next((i for i, line in enumerate(lines) if not line.startswith(_HEADER)), len(lines))
    # Qiskit's parser is slow, so it sees each distinct line once. Each is one instruction.
    distinct = dict.fromkeys(lines[start:])
    parsed = qasm3.loads("\n".join([*lines[:start], *distinct]))
    instructions = dict(zip(distinct, parsed.data, strict=True))
    circuit = parsed.copy_empty_like()
    for line in lines[start:]:
        circuit._append(instructions[line])
    return circuit


def from_qiskit(circuit: QuantumCircuit, values: Iterable[object] = ()) -> Expression:
    """Its unitary as an encoding. `values` are for `circuit.parameters`, in their order."""
    file = tempfile.NamedTemporaryFile("w", suffix=".qasm")  # noqa: SIM115
    file.write(qasm_text(circuit))
    file.flush()
    encoding = named("qasm")(file.name, *values)
    vars(encoding)["_file"] = file  # The file lasts as long as the expression.
    return encoding
