"""Writes docs/costs.md, the table of end-to-end costs, from the rows in bench/costs/*.toml."""

import argparse
import math
import os
import re
import tomllib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from common import ROOT, Finished, processor, qlathe, table_line

UNITS = [("years", 31_557_600.0), ("days", 86_400), ("h", 3600), ("min", 60), ("s", 1)]
UNITS += [("ms", 1e-3), ("µs", 1e-6)]
HEADER = """# End-to-end costs

`python bench/costs.py --write` generates this page. Each row is a whole program on the data
named, compiled to Clifford+T and [laid out](surface-code.md) on `qubit_gate_ns_e3`, with a 1%
chance that the hardware fails. Accuracy is in the units of the answer, at 95% confidence. Logical
qubits and T, with all repetitions, are those of the circuits with the fewest T gates; the layout
may choose others, to save qubit-seconds. The classical time is that of the library's fastest
[rival](library.md#classical-rivals), on one core of an {processor}. The last column is how long
`qlathe estimate` took on two cores.

{verdict}

| Task | Data | Accuracy | Logical qubits | T | Physical qubits | Run time | Classical | Layout |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
"""


def ask(command: str, row: dict[str, Any], *flags: str) -> Finished:
    words = [command, ROOT / row["program"], "--json", "--output", row["output"], *flags]
    return qlathe(*words, **row.get("set", {}))


def short(number: float) -> str:
    return f"{number:,.0f}" if number < 1e5 else re.sub(r"e\+0?", "e", f"{number:.1e}")


def duration(seconds: float) -> str:
    name, size = next((unit for unit in UNITS if seconds >= unit[1]), UNITS[-1])
    units = seconds / size
    return f"{units:.2g} {name}" if units < 10 else f"{short(units)} {name}"


def count(row: dict[str, Any]) -> Any:
    return ask("count", row, "--classical", "--threads", "1").json()


def measure(row: dict[str, Any], counted: Any) -> tuple[str, float | None]:
    """The table's line, and how many times slower than its rival the machine is."""
    laid_out = ask("estimate", row)
    machine = laid_out.json()
    times: dict[str, float] = defaultdict(float)
    for rival in counted.get("rivals", []):
        times[rival["name"]] += rival.get("seconds", math.inf)
    classical = min((seconds for seconds in times.values() if seconds < math.inf), default=None)
    missing = "Out of reach" if times else "No rival"
    cells = [row["task"], row["data"], row["accuracy"]]
    cells += [short(counted["total"]["qubits"]), short(float(counted["total"]["t"]))]
    cells += [short(machine["physical_qubits"]), duration(machine["seconds"])]
    cells += [missing if classical is None else duration(classical), duration(laid_out.wall)]
    return table_line(*cells), machine["seconds"] / classical if classical else None


def verdict(ratios: list[float | None]) -> str:
    known = [ratio for ratio in ratios if ratio is not None]
    losses = [ratio for ratio in known if ratio > 1]
    text = f"**The quantum algorithm loses {len(losses)} of the {len(known)} rows that have a "
    text += f"classical time**, by factors\nfrom {short(min(losses))} to {short(max(losses))}."
    if len(known) < len(ratios):
        text += (
            ' "Out of reach" means only that the library\'s own rivals cannot run at that size;\n'
            "it shows no quantum advantage."
        )
    return text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help="only these; the default is all")
    parser.add_argument("--write", action="store_true", help="replace docs/costs.md")
    arguments = parser.parse_args()
    if arguments.write and arguments.modules:
        parser.error("--write needs all the modules")
    rows = [
        row
        for path in sorted((ROOT / "bench" / "costs").glob("*.toml"))
        if not arguments.modules or path.stem in arguments.modules
        for row in tomllib.loads(path.read_text())["row"]
    ]
    # Each count has a core to itself. The layouts are timed on all cores, so they run in turn.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = list(pool.map(count, rows))
    results = []
    for row, counted in zip(rows, counts, strict=True):
        results.append(measure(row, counted))
        print(results[-1][0], flush=True)
    if arguments.write:
        lines, ratios = zip(*results, strict=True)
        page = HEADER.format(processor=processor(), verdict=verdict(list(ratios)))
        (ROOT / "docs" / "costs.md").write_text(page + "\n".join(lines) + "\n")
