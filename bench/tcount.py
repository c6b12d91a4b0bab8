"""T counts on the circuits of ../shared/tcount-records.csv, beside the records, tzap and PyZX.

    scripts/build qlathe && python bench/tcount.py [--search] [NAME ...]

Without --search it runs the default level, in about a minute. With it, -O3 takes about ten more on
one thread. T gates and qubits are counted in the files that qlathe writes, and each file is checked
against its input.
"""

import argparse
import csv
import re
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import equivalence
import pyzx  # type: ignore[import-untyped]
from common import SHARED, execute, qlathe, table_head, table_line

SAME_WIRES = ["--unitary", "--no-ancillas"]
MOST_PYZX_T_GATES = 500


@dataclass
class Column:
    title: str
    flags: list[str]
    record: str


COLUMNS = [
    Column("same wires", SAME_WIRES, "t_phase_folding"),
    Column("ancillas", [], "t_best_with_gadgets"),
]
SEARCH_COLUMNS = [
    Column("-O3 same wires", ["-O3", *SAME_WIRES], "t_best_no_ancilla"),
    Column("-O3 ancillas", ["-O3"], "t_best_with_gadgets"),
]


@dataclass
class Result:
    t: int
    qubits: int
    seconds: float


def t_gates_in(path: Path) -> int:
    return len(re.findall(r"\bt(?:dg)? ", path.read_text()))


def run_qlathe(source: Path, flags: list[str], output: Path, trials: int) -> Result:
    seconds = qlathe("compile", source, "--flat", "-o", output, *flags).wall
    if not equivalence.act_alike(source, output, trials):
        sys.exit(f"{source.name} with {flags} is not equal to its input")
    return Result(t_gates_in(output), equivalence.read(output).width, seconds)


def run_tzap(source: Path, output: Path) -> int:
    execute(sys.executable, "-m", "tzap", source, "-O3", "--decompose-ccx", "-o", output)
    return t_gates_in(output)


def run_pyzx(source: Path) -> int:
    graph = pyzx.Circuit.load(str(source)).to_basic_gates().to_graph()
    pyzx.full_reduce(graph)
    return int(pyzx.tcount(graph))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these circuits")
    parser.add_argument("--search", action="store_true", help="run -O3 as well")
    parser.add_argument("--trials", type=int, default=8, help="random states for each check")
    arguments = parser.parse_args()
    columns = COLUMNS + SEARCH_COLUMNS * arguments.search
    with (SHARED / "tcount-records.csv").open() as file:
        rows = [r for r in csv.DictReader(file) if r["circuit"] in (arguments.names or r.values())]

    print("Each cell: T / record (qubits, seconds)")
    print(table_head("circuit", "T", "tzap", "PyZX", *(column.title for column in columns)))
    ratios: dict[str, list[float]] = {column.title: [] for column in columns}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "output.qasm"
        for row in rows:
            source = SHARED / "corpus" / "tcount" / f"{row['circuit']}.qasm"
            small = int(row["t_original"]) <= MOST_PYZX_T_GATES
            cells = [row["circuit"], row["t_original"], str(run_tzap(source, output))]
            cells.append(str(run_pyzx(source)) if small else "")
            for column in columns:
                result = run_qlathe(source, column.flags, output, arguments.trials)
                record = int(row[column.record])
                ratios[column.title].append(result.t / record)
                cells.append(f"{result.t} / {record} ({result.qubits}, {result.seconds:.2f})")
            print(table_line(*cells), flush=True)
    for title, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{title}: {mean:.3f} of the records in geometric mean, at worst {max(values):.3f}")


if __name__ == "__main__":
    main()
