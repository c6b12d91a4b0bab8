import math
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from common import qlathe

from rows import Peer, Trial, Workshop, job, request
from rows.inputs import (
    QUBITS,
    adders,
    clifford_t,
    gates_in,
    qasm,
    random_lines,
    regression,
    size_of,
    t_gates_in,
)

SAME_WIRES = {"unitary": True, "no_ancillas": True}
ERROR = 1e-3


def write_with_pyqir(gates: list[tuple[str, list[int]]], path: Path) -> None:
    import pyqir

    module = pyqir.SimpleModule("random", QUBITS, 0)
    builder, qubits = pyqir.BasicQisBuilder(module.builder), module.qubits
    for name, operands in gates:
        getattr(builder, name)(*[qubits[i] for i in operands])
    path.write_bytes(module.bitcode() if path.suffix == ".bc" else module.ir().encode())


def read_with_pyqir(path: Path) -> Any:
    import pyqir

    if path.suffix == ".bc":
        module = pyqir.Module.from_bitcode(pyqir.Context(), path.read_bytes())
    else:
        module = pyqir.Module.from_ir(pyqir.Context(), path.read_text())
    if fault := module.verify():
        raise ValueError(fault)
    return module


def as_gates(lines: list[str]) -> list[tuple[str, list[int]]]:
    return [(line.split()[0], list(map(int, re.findall(r"\d+", line)))) for line in lines]


def qir_gates(text: str) -> list[str]:
    return re.findall(r"call void @__quantum__qis__(.*)", text)


@job("`compile`", "Circuit to OpenQASM 3", 1000, 200_000, version=3)
@job("`compile`", "Circuit to OpenQASM 2", 1000, 500_000, version=2)
def to_qasm(shop: Workshop, gates: int, version: int) -> Trial:
    """Random Clifford+T gates, from an OpenQASM 2 file to a file, with no optimisation. The files
    must hold the same gates."""
    from qiskit import qasm2, qasm3

    source = shop.write("in.qasm", qasm(QUBITS, random_lines(shop, clifford_t, gates)))
    ours, theirs = shop.folder / "ours.qasm", shop.folder / "theirs.qasm"
    writer = qasm2 if version == 2 else qasm3
    peer = Peer(
        "Qiskit",
        [lambda: theirs.write_text(writer.dumps(qasm2.load(source)))],
        lambda *_: gates_in(ours.read_text()) == gates_in(theirs.read_text()),
    )
    made = request("compile", source, to=ours, level=0, emit=f"qasm{version}")
    return Trial(f"{gates:,} gates", made, [peer])


@job("`compile`", "Circuit to QIR bitcode", 1000, 500_000, suffix=".bc")
@job("`compile`", "Circuit to QIR text", 1000, 500_000, suffix=".ll")
def to_qir(shop: Workshop, gates: int, suffix: str) -> Trial:
    """The same, but PyQIR is handed the gates and reads no file. The calls must be the same."""
    lines = random_lines(shop, clifford_t, gates)
    source, listed = shop.write("in.qasm", qasm(QUBITS, lines)), as_gates(lines)
    ours, theirs = shop.folder / f"ours{suffix}", shop.folder / f"theirs{suffix}"

    def calls(path: Path) -> list[str]:
        return qir_gates(path.read_text() if suffix == ".ll" else str(read_with_pyqir(path)))

    peer = Peer(
        "PyQIR",
        [lambda: write_with_pyqir(listed, theirs)],
        lambda *_: len(own := calls(ours)) == gates and own == calls(theirs),
    )
    return Trial(f"{gates:,} gates", request("compile", source, to=ours, level=0), [peer])


@job("`compile`", "Circuit to IR", 1000, 500_000)
def to_ir(shop: Workshop, gates: int) -> Trial:
    """The same, to a format that no peer writes. It must hold the gates of its source."""
    text, ours = qasm(QUBITS, random_lines(shop, clifford_t, gates)), shop.folder / "ours.ir"
    return Trial(
        f"{gates:,} gates",
        request("compile", shop.write("in.qasm", text), to=ours, level=0),
        is_right=lambda _: gates_in(ours.read_text()) == gates_in(text),
    )


def tzap_peer(source: Path, our_t_gates: Any) -> Peer:
    import tzap

    def optimise() -> str:
        return str(tzap.optimize_qasm(source.read_text(), level="O1").qasm)

    return Peer(
        "tzap", [optimise], lambda ours, theirs: 0 < our_t_gates(ours) <= t_gates_in(theirs)
    )


@job(
    "`compile`",
    "Lowering the T count",
    2,
    2000,
    limit="tzap merges rotations once. qlathe's default level runs its other passes too, and "
    "reading and writing the text take nearly half of its time. `opt` has the like-for-like row.",
)
def optimise(shop: Workshop, count: int) -> Trial:
    """Adders in Clifford+T, on their own wires. tzap runs at `O1`, its fastest level that merges
    rotations, and PyZX on the small input alone. qlathe must leave no more T gates than either."""
    import pyzx

    text = adders(shop, count, 16)
    source, ours = shop.write("in.qasm", text), shop.folder / "ours.qasm"
    peers = [tzap_peer(source, lambda _: t_gates_in(ours.read_text()))]
    if count < 10:
        peers.append(
            Peer(
                "PyZX",
                [lambda: pyzx.teleport_reduce(pyzx.Circuit.from_qasm(text).to_graph())],
                lambda _, graph: t_gates_in(ours.read_text()) <= pyzx.tcount(graph),
            )
        )
    made = request("compile", source, to=ours, emit="qasm2", **SAME_WIRES)
    return Trial(size_of(text), made, peers)


@job("`compile`", "Rotations to Clifford+T", 4, 200)
def synthesise(shop: Workshop, count: int) -> Trial:
    """One random Z rotation on each qubit, to 1e-10 each, with no ancilla. A peer is handed the
    angles, and pygridsynth only the small input. The first words of each side are multiplied out,
    and qlathe may spend at most 2% more T gates."""
    import rotations

    error = 1e-10
    angles = [round(shop.draws.uniform(0.01, 6), 6) for _ in range(count)]  # NWQEC keeps 6 places.
    source = shop.write("in.qasm", qasm(count, (f"rz({a}) q[{i}]" for i, a in enumerate(angles))))
    ours = shop.folder / "ours.qasm"

    def are_near(words: list[list[str]]) -> bool:
        return max(map(rotations.distance, words[:4], angles)) <= 1.5 * error

    def is_right(_: Any) -> bool:
        text = ours.read_text()
        return are_near([re.findall(rf"(\w+) q\[{i}\];", text.split("qreg")[1]) for i in range(4)])

    def peer(tool: Any) -> Peer:
        def agrees(_: Any, results: list[Any]) -> bool:
            words = list(map(tool.gates, results))
            gates = Counter(gate for word in words for gate in word)
            most = 1.02 * (gates["t"] + gates["tdg"]) + 10
            return are_near(words) and t_gates_in(ours.read_text()) <= most

        return Peer(tool.name, [lambda: [tool.synthesize(a, error) for a in angles]], agrees)

    peers = [peer(tool) for tool in rotations.PEERS if count < 10 or tool.name != "pygridsynth"]
    made = request("compile", source, to=ours, emit="qasm2", error=count * error, **SAME_WIRES)
    return Trial(f"{count} rotations", made, peers, is_right)


def qiskit_clifford_t(circuit: Any, error: float) -> Any:
    """Divides the error among the rotations as if theirs added in squares."""
    from qiskit import transpile
    from qiskit.transpiler.passes import SynthesizeRZRotations

    basis = ["rz", "h", "s", "sdg", "x", "cx"]
    gates = transpile(circuit, basis_gates=basis, optimization_level=1, seed_transpiler=0)
    each = error / math.sqrt(gates.count_ops()["rz"])
    return SynthesizeRZRotations(synthesis_error=each, cache_error=0)(gates)


@job("`compile`", "State to flat OpenQASM 2", 16, 512)
def prepare_state(shop: Workshop, size: int) -> Trial:
    """A program that loads a random vector, to 1e-3, beside Qiskit's `StatePreparation` and its
    synthesis of rotations. Each circuit is simulated by its own tool, and must give the vector."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit.library import StatePreparation
    from qiskit.quantum_info import Statevector

    vector = shop.normal(size)
    vector /= np.linalg.norm(vector)
    program = shop.program(f'output u = circuit(encode(read("v.npy")), {ERROR})', v=vector)
    ours = shop.folder / "ours.qasm"

    def with_qiskit() -> Any:
        circuit = QuantumCircuit(size.bit_length() - 1)
        circuit.append(StatePreparation(vector), circuit.qubits)
        circuit = qiskit_clifford_t(circuit, ERROR)
        qasm2.dump(circuit, shop.folder / "theirs.qasm")
        return circuit

    def agrees(_: Any, circuit: Any) -> bool:
        distance = math.sqrt(abs(2 - 2 * abs(Statevector(circuit).data @ vector)))
        measured = qlathe("run", program, "--json").json()["outputs"]["u"]["error"]
        return distance <= 2 * ERROR and measured <= ERROR

    made = request("compile", program, to=ours, emit="qasm2")
    return Trial(f"{size} amplitudes", made, [Peer("Qiskit", [with_qiskit], agrees)])


@job("`compile`", "Regression to IR", 8, 96, suffix=".ir")
@job("`compile`", "Regression to QIR bitcode", 8, 96, suffix=".bc")
@job("`compile`", "Regression to QIR text", 8, 96, suffix=".ll")
@job("`compile`", "Regression to OpenQASM 3", 8, 96, suffix=".qasm")
def compile_program(shop: Workshop, rows: int, suffix: str) -> Trial:
    """A whole algorithm, with its functions and loops. No peer compiles one from its data and an
    accuracy. Read back, the file must have the program's T count."""
    program, ours = regression(shop, rows)[0], shop.folder / f"ours{suffix}"

    def t_count(path: Path) -> Any:
        return qlathe("count", path, "--json", "--threads", 1).json()["total"]["t_worst"]

    return Trial(
        f"{rows} rows",
        request("compile", program, to=ours),
        is_right=lambda _: t_count(ours) == t_count(program),
    )
