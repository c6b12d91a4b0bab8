from typing import Any

import numpy as np

from rows import Peer, Trial, Workshop, job, request
from rows.compiling import as_gates, qir_gates, read_with_pyqir, write_with_pyqir
from rows.inputs import (
    QUBITS,
    Line,
    clifford_t,
    feedback,
    qasm,
    random_lines,
    regression,
    rotation,
)

AS_READ = "algebra"  # The first pass leaves gates alone.


def gates_counted(ours: Any) -> int:
    circuit = ours["circuits"][0]
    plain = circuit["t_worst"] + circuit["clifford"] + circuit["measurements"]
    return int(plain + sum(circuit.get("pending", {}).values()))


@job("`count`", "OpenQASM 3", 1000, 200_000, line=clifford_t, version=3)
@job("`count`", "OpenQASM 2 with feedback", 1000, 200_000, line=feedback, version=2)
@job("`count`", "OpenQASM 2 with formulas", 1000, 200_000, line=rotation, version=2)
@job("`count`", "OpenQASM 2", 1000, 1_000_000, line=clifford_t, version=2)
def count_qasm(shop: Workshop, gates: int, line: Line, version: int) -> Trial:
    """Random gates, counted as they are read: Clifford+T; rotations whose angles have roots and
    cosines; and a tenth `measure` or `if`. Qiskit uses its loaders in Rust. The totals must agree.
    """
    from qiskit import qasm2, qasm3

    lines = random_lines(shop, line, gates)
    if line is feedback:
        lines[0] = "measure q[0] -> c[0]"  # A condition on a bit that is still 0 would be dropped.
    path = shop.write("in.qasm", qasm(QUBITS, lines, version))
    load = qasm2.load if version == 2 else qasm3.load_experimental
    peer = Peer(
        "Qiskit",
        [lambda: load(str(path)).count_ops()],
        lambda ours, theirs: gates_counted(ours) == sum(theirs.values()),
    )
    return Trial(f"{gates:,} gates", request("count", path, after=AS_READ), [peer])


LLVM_READS = (
    "PyQIR only has LLVM parse and verify the file. qlathe does the same, and then translates and "
    "counts it, so no ratio above 1 is possible."
)
LLVM_READS_TWICE = (
    f"{LLVM_READS} It also has a child process parse bitcode first, since damage can crash LLVM."
)


@job("`count`", "QIR bitcode", 1000, 200_000, limit=LLVM_READS_TWICE, suffix=".bc")
@job("`count`", "QIR text", 1000, 50_000, limit=LLVM_READS, suffix=".ll")
def count_qir(shop: Workshop, gates: int, suffix: str) -> Trial:
    """Random Clifford+T gates, as PyQIR writes them. PyQIR parses and verifies, and is not charged
    for counting. The totals must agree."""
    path = shop.folder / f"in{suffix}"
    write_with_pyqir(as_gates(random_lines(shop, clifford_t, gates)), path)
    peer = Peer(
        "PyQIR",
        [lambda: read_with_pyqir(path)],
        lambda ours, module: gates_counted(ours) == len(qir_gates(str(module))),
    )
    return Trial(f"{gates:,} gates", request("count", path, after=AS_READ), [peer])


@job(
    "`count`",
    "Lookup",
    2**6,
    2**15,
    limit="Qualtran counts by a formula. qlathe writes and verifies every gate, and counts those.",
)
def count_lookup(shop: Workshop, entries: int) -> Trial:
    """A random table of 16-bit words, by unary iteration, beside Qualtran's `QROM`. qlathe's T
    count, which is taken after optimising, must lie between half of Qualtran's and the whole."""
    from loading_peers import gates_of
    from qualtran.bloqs.data_loading.qrom import QROM

    table = np.array([shop.draws.getrandbits(16) for _ in range(entries)])
    text = 'output u = circuit(lookup(read("t.npy"), bits = 16, method = "unary"), error = 0)'
    peer = Peer(
        "Qualtran",
        [lambda: gates_of(QROM.build_from_data(table, target_bitsizes=(16,)))],
        lambda ours, theirs: theirs.t / 2 < ours["total"]["t"] <= theirs.t + 8,
    )
    return Trial(f"{entries:,} words", request("count", shop.program(text, t=table)), [peer])


@job("`count`", "Regression", 8, 96)
def count_program(shop: Workshop, rows: int) -> Trial:
    """No peer plans and counts a whole algorithm from its data and an accuracy."""
    return Trial(f"{rows} rows", request("count", regression(shop, rows)[0]))
