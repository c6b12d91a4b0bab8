"""Times the jobs of bench/rows/ and writes docs/performance.md. bench/run sets it up."""

import argparse
import importlib
import os
import platform
import random
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

from common import ROOT, least_time, processor, qlathe, table, table_head, table_line, timed
from rows import JOBS, UNDECIDED, Job, Trial, Workshop

SECTIONS = ["starting", "running", "compiling", "counting", "estimating", "checking", "package"]
THREAD_SETTINGS = ["OMP_NUM", "OPENBLAS_NUM", "RAYON_NUM", "QULACS_NUM", "POLARS_MAX", "NUMBA_NUM"]
COLUMNS = ["Job", "Input", "Command", "From Python", "Fastest peer", "Ratio", "Other peers"]
TARGET = 2
METHOD = """\
- Every input is drawn afresh from the run's seed, which was {seed}. `--seed` repeats it.
- Times are CPU times on one thread, for qlathe and its peers alike. Each is the least of up to
  seven runs, and a peer gets the best of its settings.
- *Command* is a whole process, from its start to its printed result. *From Python* is the same job
  as one call of the package. A peer is not charged for starting Python or for importing.
- *Ratio* is the fastest peer's time over the command's, or over the package's where there is no
  command. A second figure is that over the package's.
- The run fails unless the answers agree, in the way that is given under each table.

```sh
bench/run                         # builds, installs the peers, and writes this page
bench/run --only qir verify       # prints the rows whose job or command has one of these words
bench/run --binary build/qlathe --python build/bench-venv/bin/python --small
```

Gate counts are compared on the pages for [loading](loading.md#figures),
[rotations](rotations.md#figures), [optimisation](optimization.md#results) and the
[surface code](surface-code.md#figures)."""


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.9995 else (1e3 * seconds, "ms")
    return f"{figure(value)} {unit}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


@dataclass
class Row:
    job: Job
    input: str
    command: float | None
    package: float | None
    peers: dict[str, float]  # The fastest first.
    undecided: list[str]

    def ratios(self) -> list[float]:
        ours = [seconds for seconds in (self.command, self.package) if seconds is not None]
        return [min(self.peers.values()) / seconds for seconds in ours if self.peers]

    def cells(self) -> list[str]:
        ours = [duration(seconds) if seconds else "" for seconds in (self.command, self.package)]
        peers = [f"{name} {duration(seconds)}" for name, seconds in self.peers.items()]
        peers = peers + [f"{name} did not decide" for name in self.undecided] or ["None"]
        ratios = ", ".join(map(figure, self.ratios()))
        return [self.job.title, self.input, *ours, peers[0], ratios, ", ".join(peers[1:])]

    def limit(self, start: float) -> str:
        """`start` is the time of a command that does nothing."""
        allowed = min(self.peers.values()) / TARGET
        starting = (
            f"Starting the command takes {duration(start)}, and a ratio of {TARGET} leaves "
            f"{duration(allowed)} for everything."
        )
        if self.command is not None and self.command - start <= allowed:
            return starting
        if self.command is not None and start >= allowed:
            return f"{starting} {self.job.limit}".strip()
        return self.job.limit or "No limit is known."


def measure(job: Job, trial: Trial, least_runs: int) -> Row:
    def best(action: Callable[[], Any]) -> tuple[Any, float]:
        return least_time(partial(timed, action), least_runs)

    command = package = answer = None
    if (words := trial.ours.words) is not None:
        done, command = least_time(lambda: ((run := qlathe(*words)), run.cpu), least_runs)
        answer = done.json() if "--json" in words else done.text
    elif trial.ours.call:
        answer, package = best(trial.ours.call)
    if trial.is_right and not trial.is_right(answer):
        sys.exit(f"{job.title}, {trial.input}: qlathe's answer is wrong")
    peers: dict[str, float] = {}
    undecided = []
    for peer in trial.peers:
        runs = [run for run in map(best, peer.settings) if run[0] is not UNDECIDED]
        if not runs:
            undecided.append(peer.name)
            continue
        result, peers[peer.name] = min(runs, key=lambda run: run[1])
        if not peer.agrees(answer, result):
            sys.exit(f"{job.title}, {trial.input}: qlathe and {peer.name} disagree")
    if words is not None and trial.ours.call:
        _, package = best(trial.ours.call)
    fastest_first = dict(sorted(peers.items(), key=lambda peer: peer[1]))
    return Row(job, trial.input, command, package, fastest_first, undecided)


def paragraph(text: str, indent: str = "") -> str:
    flat = " ".join(text.split())
    return textwrap.fill(flat, 100, subsequent_indent=indent, break_on_hyphens=False)


def setup() -> str:
    pins = (ROOT / "bench" / "requirements.txt").read_text().split()
    loaded = {
        name.lower().replace("_", "-").replace(".", "-")
        for module, names in packages_distributions().items()
        for name in names
        if module in sys.modules
    }
    used = [name for pin in pins if (name := pin.split("==")[0]) in loaded]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return paragraph(
        f"""{processor()}, {os.cpu_count()} cores, {memory:.0f} GiB,
        {platform.freedesktop_os_release()["PRETTY_NAME"]}. {qlathe("--version").text.strip()},
        Python {platform.python_version()},
        {", ".join(f"{name} {version(name)}" for name in used)}."""
    )


def page(rows: list[Row], seed: int) -> str:
    compared = [row for row in rows if row.peers]
    misses = [row for row in compared if row.ratios()[0] < TARGET]
    large = [row for row in {row.job: row for row in rows}.values() if row.peers]
    met = sum(row.ratios()[0] >= TARGET for row in large)
    lost = sum(row.ratios()[0] < 1 for row in large)
    summary = f"""`bench/run` generates this page. {len(large)} jobs have a peer. On their large
        inputs qlathe is at least twice as fast as the fastest peer in {met}, and slower in {lost}.
        Over both sizes, {len(misses)} of {len(compared)} ratios are below 2, and the
        [end](#ratios-below-2) of the page says what holds each there."""
    parts = ["# Performance", paragraph(summary), "## Method", METHOD.format(seed=seed), setup()]
    for section in dict.fromkeys(row.job.section for row in rows):
        within = [row for row in rows if row.job.section == section]
        jobs = dict.fromkeys(row.job for row in within)
        parts += [f"## {section}", table(COLUMNS, (row.cells() for row in within))]
        notes: dict[str, list[str]] = {}
        for job in jobs:
            notes.setdefault(job.method, []).append(job.title)
        items = (f"- **{'; '.join(titles)}.** {note}" for note, titles in notes.items())
        parts.append("\n".join(paragraph(item, "  ") for item in items))
    start = min(row.command for row in rows if row.command)
    limits = [
        (
            f"{row.job.section}: {row.job.title}",
            row.input,
            figure(row.ratios()[0]),
            row.limit(start),
        )
        for row in sorted(misses, key=Row.ratios)
    ]
    parts += ["## Ratios below 2", table(["Job", "Input", "Ratio", "What holds it there"], limits)]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="WORD", help="jobs with one of these words")
    parser.add_argument("--small", action="store_true", help="leave the large inputs out")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--list", action="store_true", help="name the jobs, and time nothing")
    options = parser.parse_args()
    os.environ.update({f"{name}_THREADS": "1" for name in THREAD_SETTINGS})
    warnings.simplefilter("ignore")
    for section in SECTIONS:
        importlib.import_module(f"rows.{section}")
    words = [word.lower() for word in options.only or [""]]
    jobs = [job for job in JOBS if any(word in job.name().lower() for word in words)]
    if not jobs:
        parser.error("no job has one of those words; --list names them")
    if options.list:
        print("\n".join(job.name() for job in jobs))
        return

    print(f"Seed {options.seed}\n{table_head(*COLUMNS)}", flush=True)
    rows = []
    for job in jobs:
        for size in job.sizes[: 1 if options.small else None]:
            with tempfile.TemporaryDirectory() as folder:
                shop = Workshop(Path(folder), random.Random(f"{options.seed} {job.name()} {size}"))
                trial = job.make(shop, size)
                # The small input runs first, and twice, so that no peer's lazy import is timed.
                rows.append(measure(job, trial, 2 if trial.peers and size == job.sizes[0] else 1))
            print(table_line(*rows[-1].cells()), flush=True)
    if not options.only and not options.small:
        (ROOT / "docs" / "performance.md").write_text(page(rows, options.seed))


if __name__ == "__main__":
    main()
