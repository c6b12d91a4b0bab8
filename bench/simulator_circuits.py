"""The circuits of simulators.py, as plain lists of gates that every simulator can take."""

import math
import random
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Gate(NamedTuple):
    name: str
    qubits: tuple[int, ...]
    angles: tuple[float, ...] = ()
    bit: int | None = None  # What a measurement writes, or the bit that any other gate waits for.


@dataclass
class Circuit:
    """The gates, and then a measurement of the first `measured` qubits."""

    name: str
    qubits: int
    measured: int
    shots: int = 1
    gates: list[Gate] = field(default_factory=list)

    def add(self, name: str, *qubits: int, angles: tuple[float, ...] = ()) -> None:
        self.gates.append(Gate(name, qubits, angles))

    def bits(self) -> list[int]:
        return sorted({gate.bit for gate in self.gates if gate.bit is not None})

    def qasm(self) -> str:
        lines = ['OPENQASM 3.0;\ninclude "stdgates.inc";', f"qubit[{self.qubits}] q;"]
        lines += [f"bit[{self.measured}] c;", *(f"bit m{bit};" for bit in self.bits())]
        for name, qubits, angles, bit in self.gates:
            arguments = f"({', '.join(map(repr, angles))})" if angles else ""
            text = f"{name}{arguments} {', '.join(f'q[{qubit}]' for qubit in qubits)};"
            if bit is not None:
                text = f"m{bit} = {text}" if name == "measure" else f"if (m{bit}) {text}"
            lines.append(text)
        lines += [f"c[{qubit}] = measure q[{qubit}];" for qubit in range(self.measured)]
        return "\n".join(lines) + "\n"


def read_qasm2(path: Path, name: str, dense: bool = False) -> Circuit:
    """A dense circuit is rewritten in u3 and cx, and loses its measurements."""
    from qiskit import qasm2, transpile

    source = qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    if dense:
        source.remove_final_measurements()
        source = transpile(source, basis_gates=["u3", "cx"], optimization_level=1)
    circuit = Circuit(name, source.num_qubits, min(source.num_qubits, 16), 1000 if dense else 1)
    for step in source.data:
        qubits = tuple(source.find_bit(qubit).index for qubit in step.qubits)
        bit = source.find_bit(step.clbits[0]).index if step.clbits else None
        operation = step.operation
        if operation.name == "if_else":
            register, value = operation.condition
            if (len(register), value) != (1, 1):
                raise ValueError(f"{path} has a condition other than that one bit is 1")
            bit = source.find_bit(register[0]).index
            operation = operation.blocks[0].data[0].operation
        if operation.name != "barrier":
            circuit.gates.append(Gate(operation.name, qubits, tuple(operation.params), bit))
    return circuit


def random_u3(circuit: Circuit, qubit: int, rng: random.Random) -> None:
    circuit.add("u3", qubit, angles=tuple(rng.uniform(0.2, 3) for _ in range(3)))


def fourier(qubits: int) -> Circuit:
    """On a random product state, since on a basis state it entangles nothing."""
    circuit, rng = Circuit("QFT", qubits, qubits, 1000), random.Random(1)
    for qubit in range(qubits):
        random_u3(circuit, qubit, rng)
    for target in reversed(range(qubits)):
        circuit.add("h", target)
        for control in reversed(range(target)):
            circuit.add("cp", control, target, angles=(math.pi / 2 ** (target - control),))
    return circuit


def random_layers(qubits: int, layers: int, in_line: bool) -> Circuit:
    name = "random, in a line" if in_line else "random, all to all"
    circuit, rng = Circuit(name, qubits, qubits, 1000), random.Random(2)
    for layer in range(layers):
        order = list(range(layer % 2, qubits)) if in_line else rng.sample(range(qubits), qubits)
        for qubit in range(qubits):
            random_u3(circuit, qubit, rng)
        for first, second in zip(order[::2], order[1::2], strict=False):
            circuit.add("cz" if in_line else "cx", first, second)
    return circuit


def dense_suite(corpus: Path, sizes: list[int], layers: int, qasmbench: bool) -> Iterator[Circuit]:
    for qubits in sizes:
        yield fourier(qubits)
        yield from (random_layers(qubits, layers, in_line) for in_line in (True, False))
    for name in ["knn_n25", "swap_test_n25"] if qasmbench else []:
        yield read_qasm2(corpus / "qasm2" / "qasmbench" / "medium" / f"{name}.qasm", name, True)


def on_superposed_inputs(circuit: Circuit, inputs: list[int]) -> Circuit:
    circuit.gates[:0] = [Gate("h", (qubit,)) for qubit in inputs]
    return circuit


def lookup(bits: int, rng: random.Random) -> Circuit:
    """Unary iteration over a table of bytes, on all addresses, with ANDs in Clifford+T that are
    undone by measurement. The address comes first, then the word, then the tree's path."""
    circuit = Circuit(f"lookup, {2**bits} x 8", 2 * bits + 9, bits + 8)
    root = bits + 8

    def visit(level: int) -> None:
        node, child = root + level, root + level + 1
        if level == bits:
            for target in range(bits, root):
                if rng.random() < 0.5:
                    circuit.add("cx", node, target)
            return
        circuit.add("h", child)
        for turn, control in [("t", level), ("tdg", node)] * 2:
            circuit.add(turn, child)
            circuit.add("cx", control, child)
        circuit.add("h", child)
        circuit.add("s", child)
        circuit.add("cx", node, child)
        visit(level + 1)
        circuit.add("cx", node, child)
        visit(level + 1)
        circuit.add("h", child)
        circuit.gates.append(Gate("measure", (child,), bit=0))
        circuit.add("reset", child)
        circuit.gates.append(Gate("cz", (node, level), bit=0))

    circuit.add("x", root)
    visit(0)
    return on_superposed_inputs(circuit, list(range(bits)))


def compiled(qlathe: Path, name: str, encoding: str, data: list[list[float]]) -> Circuit:
    with tempfile.TemporaryDirectory() as name_of_folder:
        folder = Path(name_of_folder)
        (folder / "data.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in data))
        program = folder / "program.qla"
        program.write_text(f'let data = read("data.csv")\noutput u = circuit({encoding}, 0.01)\n')
        output = folder / "u.qasm"
        subprocess.run(
            [qlathe, "compile", program, "--emit=qasm2", "--flat", "-o", output], check=True
        )
        return read_qasm2(output, name)


def sparse_suite(qlathe: Path, corpus: Path, long: bool) -> Iterator[Circuit]:
    rng = random.Random(3)

    def normal(rows: int, columns: int) -> list[list[float]]:
        return [
            [rng.gauss(0, 1) / math.sqrt(rows * columns) for _ in range(columns)]
            for _ in range(rows)
        ]

    for bits in [12, 16] if long else [12]:
        yield lookup(bits, rng)
    for size in [256, 4096] if long else [256]:
        yield compiled(qlathe, f"state of {size}", "encode(data)", normal(size, 1))
    block = compiled(qlathe, "32 x 32 block", "encode(data)", normal(32, 32))
    yield on_superposed_inputs(block, list(range(5)))
    if not corpus.is_dir():
        print("(no corpus in ../shared, so its arithmetic is left out)")
        return
    for name in ["adder_8", "gf2^10_mult", "mod_adder_1024", "qcla_adder_10"]:
        circuit = read_qasm2(corpus / "tcount" / f"{name}.qasm", name)
        yield on_superposed_inputs(circuit, rng.sample(range(circuit.qubits), 23 if long else 21))


def clifford_suite(long: bool) -> Iterator[Circuit]:
    rng = random.Random(4)
    for qubits in [200, 1000, 4000] if long else [200, 1000]:
        circuit = Circuit("random Clifford", qubits, qubits, 1000)
        for _ in range(50 * qubits):
            name = rng.choice(["h", "s", "cx"])
            circuit.add(name, *rng.sample(range(qubits), 2 if name == "cx" else 1))
        yield circuit
