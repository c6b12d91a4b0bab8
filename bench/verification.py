"""Times `run` and `verify` on the shared programs, and `verify` on the optimised T-count corpus.

    scripts/build && python bench/verification.py

Times are wall seconds of the whole command, on all cores. A check that fails ends the run.
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import SHARED, metered, qlathe, table_head, table_line

PROGRAMS = SHARED / "programs"
MALFORMED = {"cycle_17_3", "mod_adder_1048576"}  # Each has a Toffoli that uses a qubit twice.
LEVELS = [["-O2"], ["-O2", "--unitary", "--no-ancillas"]]


def program_rows() -> Iterator[str]:
    jobs: list[tuple[str, Path, dict[str, object]]] = [
        ("run", PROGRAMS / "gpr.qla", {}),
        ("run", PROGRAMS / "gpr.qla", {"rows": 256, "within": 0.002}),
    ]
    for path in sorted(PROGRAMS.glob("*.qla")):
        if not re.search(r"^import ", path.read_text(), re.MULTILINE):
            jobs.append(("verify", path, {}))
    for command, path, params in jobs:
        done, mebibytes = metered(command, path, **params)
        words = " ".join([command, path.name, *(f"--set {k}={v}" for k, v in params.items())])
        yield table_line(f"`{words}`", f"{done.wall:.2g}", f"{mebibytes:.0f}")


def corpus_row(flags: list[str], folder: Path) -> str:
    verdicts: list[str] = []
    times: list[float] = []
    for source in sorted((SHARED / "corpus" / "tcount").glob("*.qasm")):
        if source.stem in MALFORMED:
            continue
        qlathe("compile", source, *flags, "-o", folder / source.name)
        done = qlathe("verify", source, folder / source.name, "--json")
        verdicts.append(done.json()["verdict"])
        times.append(done.wall)
    counts = verdicts.count("proved"), verdicts.count("tested")
    return table_line(f"`{' '.join(flags)}`", len(verdicts), *counts, f"{max(times):.2g}")


def main() -> None:
    print(table_head("Command", "Seconds", "MiB"))
    for row in program_rows():
        print(row, flush=True)
    print("\n" + table_head("Compiled with", "Circuits", "Proved", "Tested", "Slowest, seconds"))
    with tempfile.TemporaryDirectory() as folder:
        for flags in LEVELS:
            print(corpus_row(flags, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
