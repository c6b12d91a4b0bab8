"""How time and memory grow when an input is made ten times as large.

    scripts/build && python bench/growth.py [CASE ...]

Each figure is that of the whole command on one thread. Time is CPU time, and memory the most that
was resident.
"""

import argparse
import gzip
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import metered, table_head

QASM = 'OPENQASM 3; include "stdgates.inc";\n'
MARKET = "%%MatrixMarket matrix coordinate real general\n"
QIR = """define void @main() #0 {{\n{}ret void\n}}
declare void @__quantum__qis__t__body(ptr)
attributes #0 = {{ "entry_point" "required_num_qubits"="1" "required_num_results"="0" }}"""


@dataclass(frozen=True)
class Case:
    size: int  # The smaller one.
    text: Callable[[int], str]
    name: str = "main.qla"  # Of the file that holds the text.
    program: str = ""  # That reads it, if it is data.
    command: str = "count"


def each(count: int, pattern: str, gap: str = "\n") -> str:
    return gap.join(pattern.replace("#", str(i)) for i in range(count))


def loop(size: int, start: str, turn: str) -> Case:
    return Case(
        size, lambda n: f"let n = {n}\n{start}\nfor i in range(n) {{ {turn} }}\noutput y = 0"
    )


def lines(size: int, pattern: str) -> Case:
    return Case(size, lambda n: each(n, pattern) + "\noutput y = 0", command="run")


def data(size: int, text: Callable[[int], str], call: str = "read('x')", name: str = "x") -> Case:
    return Case(size, text, name, f"output y = len({call})")


CASES = {
    "long table": data(200_000, lambda n: "1.5,-2.25,3e-3,4\n" * n),
    "wide table": data(20_000, lambda n: each(n, "c#", ",") + ("\n" + "1.5," * n) * 20),
    "one line": data(500_000, lambda n: "1.5 " * n),
    "quoted text": data(100_000, lambda n: '"a, ""b""\nc";1,5\n' * n, "read('x', columns = 1)"),
    "gzip": data(200_000, lambda n: "1.5,-2.25\r\n" * n, "read('x.gz')", "x.gz"),
    "matrix market": data(
        200_000, lambda n: f"{MARKET}{10 * n} {10 * n} {n}\n" + each(n, "9 #1 2")
    ),
    "edges": data(200_000, lambda n: "17 4\n" * n, "read_graph('x')"),
    "named edges": data(50_000, lambda n: "ann,bob\n" * n, "read_graph('x')"),
    "append": loop(100_000, "let a = []", "a = append(a, i)"),
    "append to an item": loop(100_000, "let a = [[], []]", "a[i % 2] = append(a[i % 2], i)"),
    "assign": loop(100_000, "let a = zeros([2, n])", "a[1][i] = a[0, i] + 1"),
    "join strings": loop(100_000, "let s = ''", "s += 'ab'"),
    "notes": loop(20_000, "", "note(str(i))"),
    "sum of encodings": loop(5_000, "let A = h", "A = A + rz(i)"),
    "readouts": loop(2_000, "let s = 0", "s += estimate(encode(i + 1), 0.1)"),
    "outputs": lines(4_000, "output v# = #"),
    "definitions": lines(3_000, "def f#(t) { return t }"),
    "parameters": lines(4_000, "param p# = 1"),
    "long line": Case(20_000, lambda n: f"output y = len([{'1.5,' * n}])"),
    "qasm gates": Case(100_000, lambda n: QASM + "qubit q;\n" + "t q; h q;\n" * n, "x.qasm"),
    "qasm definitions": Case(
        2_000, lambda n: QASM + "qubit q;" + each(n, "gate g# a { t a; } g# q;", " "), "x.qasm"
    ),
    "qasm registers": Case(2_000, lambda n: QASM + each(n, "qubit q#; bit c#; t q#;"), "x.qasm"),
    "qir": Case(
        20_000, lambda n: QIR.format("call void @__quantum__qis__t__body(ptr null)\n" * n), "x.ll"
    ),
    "ir": Case(
        200_000,
        lambda n: (
            "qlathe-ir 1\nentry @m\nfunction @m { register q[1] operand gates {\n"
            + "t q[0]\n" * n
            + "} }"
        ),
        "x.ir",
    ),
}


def write(case: Case, size: int, folder: Path) -> None:
    text = case.text(size).encode()
    (folder / case.name).write_bytes(gzip.compress(text, 1) if case.name.endswith(".gz") else text)
    if case.program:
        (folder / "main.qla").write_text(case.program)


def measure(case: Case, size: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        write(case, size, Path(folder))
        source = Path(folder) / ("main.qla" if case.program else case.name)
        done, mebibytes = metered(case.command, source, "--json", "-O0", "--threads", 1)
    return done.cpu, mebibytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    print(table_head("Input", "Size", "Seconds", "At ten times", "MiB", "At ten times"))
    for name in parser.parse_args().cases:
        case = CASES[name]
        (short, small), (long, large) = (measure(case, k * case.size) for k in (1, 10))
        times, memory = f"{short:.3f} | {long:.3f}", f"{small:.0f} | {large:.0f}"
        print(f"| {name} | {case.size:,} | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
