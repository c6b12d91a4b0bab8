"""Checks a range of seeds, and keeps the source of each that fails."""

import argparse
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from . import check_circuit, check_program
from .command import Command, Fault

KINDS = {"programs": (check_program, "qla"), "circuits": (check_circuit, "qasm")}

parser = argparse.ArgumentParser(prog="python -m generated", description=__doc__)
parser.add_argument("kind", choices=KINDS)
parser.add_argument("seeds", nargs="+", help="each a number, or FIRST:END")
parser.add_argument("--binary", type=Path, default=Path(__file__).parents[3] / "build" / "qlathe")
parser.add_argument("--seconds", type=int, default=60, help="of CPU time, for one command")
parser.add_argument("--keep", type=Path, help="the folder for failures (default: a temporary one)")
arguments = parser.parse_args()

module, extension = KINDS[arguments.kind]
folder = arguments.keep or Path(tempfile.mkdtemp())
folder.mkdir(parents=True, exist_ok=True)
tally = Counter()
for span in arguments.seeds:
    first, _, end = span.partition(":")
    for seed in range(int(first), int(end or int(first) + 1)):
        source = folder / f"{seed}.{extension}"
        tally[arguments.kind] += 1
        if tally[arguments.kind] % 200 == 0:
            print(f"at seed {seed}: {dict(tally)}", flush=True)
        try:
            module.check_seed(seed, Command(arguments.binary, source, arguments.seconds, (), tally))
            source.unlink()
        except Fault as fault:
            tally["failures"] += 1
            print(f"== {source}: {str(fault)[:1500]}", flush=True)
print(dict(tally), f"in {resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime:.0f} s of qlathe")
check_program.check_tally(tally)
sys.exit(tally["failures"] > 0)
