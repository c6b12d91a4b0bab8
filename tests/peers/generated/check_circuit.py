"""Holds qlathe to the meaning of a random circuit."""

import numpy as np

from .circuits import Circuit
from .command import (
    FLAT,
    FORMATS,
    Fault,
    Hang,
    check_draws,
    check_optimisation,
    check_threads,
    distance,
    random_state,
    require,
    suits_aer,
    through_aer,
    with_qubit_limit,
)
from .terms import Dice

SHOTS = 500


def check_shots(circuit, command, error):
    odds, seen = np.zeros((2, 2**circuit.bits))
    for bits, chance in circuit.odds().items():
        odds[bits] = chance
    for key, count in command.json("run", f"--shots={SHOTS}")["counts"].items():
        seen[int(key.split()[-1], 2)] += count
    check_draws(odds, seen, error)


def draw_flags(dice):
    flags = [
        dice.pick(None, None, None, "-O0", "-O1", dice.maybe("-O3", 0.3)),
        dice.maybe("--unitary", 0.3),
        dice.maybe("--no-ancillas", 0.25),
        dice.maybe("--optimize=depth", 0.1),
        f"--seed={dice.randrange(1000)}",
    ]
    if "--unitary" not in flags and "--no-ancillas" not in flags:
        flags.append(dice.pick(None, None, "--mixing=on", "--mixing=off"))
    return filter(None, flags)


def check(dice, circuit, command):
    command.source.write_text(circuit.text())
    error = dice.pick(0.1, 1e-2, 1e-3, 1e-3, 1e-6)
    command = command.adding(f"--error={error}", *draw_flags(dice))
    if dice.chance(0.15):
        command = with_qubit_limit(dice, command)
    counts = command.counts()
    require("--no-ancillas" not in command.flags or counts["qubits"] == circuit.qubits, "ancillas")
    check_optimisation(command)
    if circuit.bits:
        check_shots(circuit, command, error)
    elif (operator := circuit.operator()) is not None:
        require("--unitary" not in command.flags or not counts["measurements"], "it measures")
        if suits_aer(counts) and "--mixing=on" not in command.flags:
            state = random_state(dice, len(operator))
            off = distance(
                through_aer(command, state), operator @ state, counts["measurements"] > 0
            )
            require(off <= error, f"Aer finds an error of {off}")
    match dice.randrange(8):
        case 0 | 1 | 2:
            command("verify")
        case 3:
            check_threads(command)
        case 4 | 5:
            names = [name for name in FORMATS if name not in FLAT]
            name = dice.choice(names)
            again = command.on(command.compiled(name))
            command.tally["files read back"] += 1
            command.on(command.source).adding(f"--error={error}")("verify", again.source)
            if circuit.bits:
                check_shots(circuit, again, error)


def check_seed(seed, command):
    """Raises Fault with a circuit from which no statement can be dropped."""
    dice = Dice(seed)
    circuit = Circuit(dice)
    later = dice.randrange(2**32)
    try:
        check(Dice(later), circuit, command)
    except Fault as fault:
        found = fault
        for index in [] if isinstance(fault, Hang) else reversed(range(1, len(circuit.steps))):
            dropped = circuit.steps.pop(index)
            try:
                check(Dice(later), circuit, command)
                circuit.steps.insert(index, dropped)
            except Fault as smaller:
                found = smaller
        command.source.write_text(circuit.text())
        raise Fault(f"{found}\n{circuit.text()}") from None
