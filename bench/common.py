"""What the benchmarks share: where things are, running the command, timing, and tables."""

import json
import os
import platform
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
QLATHE = Path(os.environ.get("QLATHE", ROOT / "build" / "qlathe"))
BUILT = ROOT / "build" / "bench"  # The programs of bench/*.cc.

os.environ["QDK_PYTHON_TELEMETRY"] = "none"

REPEAT_SECONDS = 0.5

T = TypeVar("T")

# A child's peak memory starts from its parent's, so a small interpreter stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Finished:
    text: str
    wall: float
    cpu: float

    def json(self) -> Any:
        return json.loads(self.text)


def execute(*words: object, given: str = "") -> Finished:
    """Runs a program on the given input. If it fails, raises with what it said."""
    command = list(map(str, words))
    wall, cpu = time.perf_counter(), children_seconds()
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return Finished(done.stdout, time.perf_counter() - wall, children_seconds() - cpu)


def command_line(*words: object, **params: object) -> list[object]:
    return [QLATHE, *words, *(f"--set={name}={value}" for name, value in params.items())]


def qlathe(*words: object, **params: object) -> Finished:
    """Runs the command, with each keyword as a --set."""
    return execute(*command_line(*words, **params))


def metered(*words: object, **params: object) -> tuple[Finished, float]:
    """Likewise, with its peak memory in MiB."""
    printed = execute(sys.executable, "-c", METER, *command_line(*words, **params)).text
    text, _, last = printed.rstrip().rpartition("\n")
    wall, cpu, mebibytes = map(float, last.split())
    return Finished(text, wall, cpu), mebibytes


def children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    return time.process_time() + children_seconds()


def timed(job: Callable[[], T], clock: Callable[[], float] = cpu_seconds) -> tuple[T, float]:
    start = clock()
    result = job()
    return result, clock() - start


def least_time(run: Callable[[], tuple[T, float]], least_runs: int = 1) -> tuple[T, float]:
    """Repeats a timed run up to seven times, until that has taken REPEAT_SECONDS."""
    times: list[float] = []
    while len(times) < least_runs or (len(times) < 7 and sum(times) < REPEAT_SECONDS):
        result, seconds = run()
        times.append(seconds)
    return result, min(times)


def table_line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table_head(*titles: object) -> str:
    return table_line(*titles) + "\n" + table_line(*["---"] * len(titles))


def table(titles: Iterable[object], lines: Iterable[Iterable[object]]) -> str:
    return "\n".join([table_head(*titles), *(table_line(*cells) for cells in lines)])


def processor() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else platform.machine()
