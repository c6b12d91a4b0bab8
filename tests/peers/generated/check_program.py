"""Holds qlathe to the value of a random program."""

import math
import re

import numpy as np
from scipy.special import bdtrc

from .command import (
    FLAT,
    FORMATS,
    Fault,
    Hang,
    Refusal,
    check_draws,
    check_optimisation,
    check_threads,
    distance,
    gates_in,
    random_state,
    require,
    suits_aer,
    through_aer,
    with_qubit_limit,
)
from .programs import CONFIDENCES, draw_program, export
from .terms import Dice

STAGES = ["estimation", "qsvt", "encoding", "memory", "arithmetic", "constants", "clifford_t"]
MOST_RUNS = 300
COUNTS = ["qubits", "t_worst", "clifford", "measurements", "alpha", "error"]


def numbers(value):
    if isinstance(value, list):
        return np.array([numbers(item) for item in value])
    return complex(value["re"], value["im"]) if isinstance(value, dict) else complex(value)


def error_of(program, value):
    difference = abs(np.ravel(numbers(value)) - program.expected.ravel())
    return difference.min() if program.kind == "estimate_eigenvalue" else math.hypot(*difference)


def is_hit(program, result):
    if program.kind == "sample":
        return result["value"] == result["reference"]
    return error_of(program, result["value"]) <= program.within


def check_values(program, command):
    report = command.json("run")
    result, rounding = report["outputs"]["result"], 1e-8 * program.term.alpha
    off = abs(numbers(report["outputs"]["matrix"]["value"]) - program.term.matrix).max()
    require(off <= rounding, f"the reference matrix is off by {off}")
    if program.kind == "sample":
        draws = np.array(result["reference"], int)
        check_draws(program.expected, np.bincount(draws, minlength=len(program.expected)))
    elif program.kind != "circuit":
        require(error_of(program, result["reference"]) <= rounding, f"wrong reference: {result}")
    if result["value"] is None:
        by_gradient = re.search("gradient|cheapest", program.request)
        require(by_gradient, f"not simulated: {report['notes']}")
        command.tally["too large to simulate"] += 1
    elif program.kind == "circuit":
        require(result["value"] <= program.within, f"beyond its error: {result}")
    else:
        command.tally[f"readouts at {program.confidence}"] += 1
        if not is_hit(program, result):
            command.tally[f"misses at {program.confidence}"] += 1
            check_misses(program, command)
    return result["value"] is not None


def check_misses(program, command):
    """After one miss: stops at a hit, and fails at a run of misses that chance does not explain."""
    for seed in range(int(np.log(1e-6) / np.log(1 - program.confidence)) + 1):
        result = command.adding(f"--seed={1000 + seed}").json("run")["outputs"]["result"]
        if is_hit(program, result):
            return
    raise Fault(f"it misses at every seed: {result}, for {program.expected}")


def check_tally(tally):
    """Fails if the readouts of many programs miss more often than their confidence allows."""
    for confidence in CONFIDENCES:
        misses, readouts = tally[f"misses at {confidence}"], tally[f"readouts at {confidence}"]
        chance = bdtrc(misses - 1, readouts, 1 - confidence)
        require(chance > 1e-4, f"{misses} of {readouts} readouts miss at {confidence}")


def check_file(dice, command, is_export):
    counts = command.counts()
    is_small = gates_in(counts) < 2e4 and not counts.get("per_iteration")
    names = [name for name in FORMATS if name not in FLAT or is_small]
    name = dice.choice(names)
    path = command.compiled(name)
    command.tally["files read back"] += 1
    again = command.on(path).counts()
    differences = {key: (counts[key], again[key]) for key in COUNTS if counts[key] != again[key]}
    if counts.get("clifford_is_bound") or "qir" in FORMATS[name]:  # QIR has no swap.
        differences.pop("clifford", None)
    require(not differences, f"{name} counts otherwise: {differences}")
    is_flat = len(again["functions"]) == 1
    if not is_flat or (is_export and counts["qubits"] <= 24):
        command.adding("--output=result")("verify", path)


def check_aer(dice, program, command, counts):
    rows, cols = program.expected.shape
    state = random_state(dice, cols)
    size = 1 << (max(rows, cols) - 1).bit_length()
    found = counts["alpha"] * through_aer(command, np.pad(state, (0, size - cols)))[:rows]
    off = distance(found, program.expected @ state, up_to_phase=counts["measurements"] > 0)
    require(off <= program.within, f"Aer finds an error of {off}")


def with_depth_limit(dice, command):
    limit = max(1, int(command.counts()["t_depth"] * dice.uniform(0.1, 0.9)))
    limited = command.adding(f"--max-depth={limit}")
    try:
        counts = limited.counts()
    except Refusal as refusal:
        if not re.search("does not fit|shallower", str(refusal)):
            raise
        return command
    require(counts["t_depth"] <= limit, f"a T depth of {counts['t_depth']}, beyond {limit}")
    return limited if counts["repetitions"] <= MOST_RUNS else command


def draw_flags(dice):
    flags = [
        dice.pick(None, None, None, "-O0", "-O1", "-O2", dice.maybe("-O3", 0.3)),
        dice.maybe("--unitary", 0.25),
        dice.maybe(f"--mixing={dice.pick('on', 'off')}", 0.1),
        dice.maybe("--optimize=depth", 0.15),
        f"--seed={dice.randrange(1000)}",
    ]
    return filter(None, flags)


def check(dice, program, command):
    program.write(command.source)
    command = command.adding(*draw_flags(dice))
    if dice.chance(0.07):
        command = with_qubit_limit(dice, command)
    if program.kind in ("estimate", "estimate_norm", "tomography") and dice.chance(0.12):
        command = with_depth_limit(dice, command)
    if dice.chance(0.15):
        # A start that is tried until it works cannot be simulated from blocks alone.
        stages = STAGES[2:] if program.kind == "estimate_eigenvalue" else STAGES
        check_values(program, command.adding(f"--after={dice.choice(stages)}"))
        return
    if not check_values(program, command) or program.kind == "estimate_all":
        return
    # These cost several runs each, and far more for a readout.
    match dice.randrange(30 if program.kind == "circuit" else 100):
        case 0 | 1:
            command("verify")
        case 2:
            check_threads(command)
        case 3:
            check_optimisation(command)
        case 4 if suits_aer(command.counts()):
            hardware = f"--hardware={dice.pick('qubit_gate_ns_e3', 'qubit_gate_us_e4')}"
            command.adding(hardware)(dice.pick("verify", "count", "estimate"))
        case 5 | 6 | 7:
            check_file(dice, command, program.kind == "circuit")
        case _ if program.kind == "circuit" and program.within > 0.02 * program.term.alpha:
            counts = command.counts()
            require("--unitary" not in command.flags or not counts["measurements"], "it measures")
            if suits_aer(counts):
                check_aer(dice, program, command, counts)


def check_seed(seed, command):
    """Raises Fault with the smallest part of the program that also fails, if one does."""
    dice = Dice(seed)
    program = draw_program(dice)
    later = dice.randrange(2**32)
    try:
        check(Dice(later), program, command)
    except Fault as fault:
        found, text = fault, program.text()
        parts = {} if isinstance(fault, Hang) else {p.text: p for p in program.term.walk()}
        for part in sorted(parts.values(), key=lambda part: len(part.text))[:-1]:
            smaller = export(part, 1e-3)
            try:
                smaller.write(command.source)
                check_values(smaller, command.adding(*draw_flags(Dice(later))))
            except Fault as inner:
                found, text = inner, smaller.text()
                break
        command.source.write_text(text)
        raise Fault(f"{found}\n{text}") from None
