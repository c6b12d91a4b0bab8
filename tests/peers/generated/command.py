"""Runs qlathe on one source, and makes the checks that hold for programs and circuits alike."""

import json
import re
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit_aer import AerSimulator
from scipy.special import bdtr, bdtrc

FORMATS = {
    "out.qasm": [],
    "flat.qasm": ["--flat"],
    "two.qasm": ["--emit", "qasm2"],
    "out.ll": ["--emit", "qir"],
    "out.bc": ["--emit", "qir"],
    "out.ir": ["--emit", "ir"],
}
FLAT = ("flat.qasm", "two.qasm")


class Fault(Exception):
    """qlathe did wrong."""


class Refusal(Fault):
    """It gave exit status 2."""


class Hang(Fault):
    """It took too long."""


def require(condition, complaint):
    if not condition:
        raise Fault(complaint)


@dataclass(frozen=True)
class Command:
    binary: Path
    source: Path
    seconds: int
    flags: tuple = ()  # Each is one word, such as --seed=1.
    tally: Counter = field(default_factory=Counter)

    def adding(self, *flags):
        """A flag replaces one of the same name."""
        names = {re.match(r"-O|[^=]*", flag)[0] for flag in flags}
        kept = [flag for flag in self.flags if re.match(r"-O|[^=]*", flag)[0] not in names]
        return replace(self, flags=(*kept, *flags))

    def on(self, source):
        return replace(self, source=source, flags=())

    def __call__(self, verb, *arguments, threads=1):
        words = [verb, self.source, *arguments, *self.flags, f"--threads={threads}"]
        shown = " ".join(word.name if isinstance(word, Path) else word for word in words)
        self.tally["commands"] += 1
        limited = ["prlimit", f"--cpu={self.seconds}:", "--core=0", self.binary, *words]
        result = subprocess.run(limited, capture_output=True, text=True, timeout=30 * self.seconds)
        if result.returncode == -signal.SIGXCPU:
            raise Hang(f"{shown}: no end in {self.seconds} CPU seconds")
        if result.returncode != 0:
            said = (result.stderr + result.stdout)[-700:]
            is_refusal = result.returncode == 2 and "internal" not in said
            raise (Refusal if is_refusal else Fault)(f"{shown}: status {result.returncode}: {said}")
        return result.stdout

    def json(self, verb, *arguments):
        return json.loads(self(verb, *arguments, "--json"))

    def counts(self):
        return self.json("count")["circuits"][0]

    def compiled(self, name):
        path = self.source.with_name(name)
        self("compile", "-o", path, *FORMATS[name])
        return path


def gates_in(counts):
    return counts["t"] + counts["clifford"]


def with_qubit_limit(dice, command):
    """Under a limit that binds: a random one, or else the least that the refusal names."""
    limit = max(1, int(command.json("count")["total"]["qubits"] * dice.uniform(0.5, 1)))
    try:
        qubits = command.adding(f"--max-qubits={limit}").json("count")["total"]["qubits"]
    except Refusal as refusal:
        if not (least := re.search(r"--max-qubits (\d+)\D*$", str(refusal))):
            raise
        require(int(least[1]) > limit, f"a limit that it met was refused: {refusal}")
        limit = int(least[1])
        if len(command.json("count")["circuits"]) > 1:
            return command  # The next circuit may need more.
        qubits = command.adding(f"--max-qubits={limit}").json("count")["total"]["qubits"]
    require(qubits <= limit, f"{qubits} qubits under a limit of {limit}")
    return command.adding(f"--max-qubits={limit}")


def check_draws(odds, seen, error=0):
    """Fails if the counts are beyond chance for any odds within the error of these."""
    shots = int(seen.sum())
    too_few = bdtr(seen, shots, np.clip(odds - error, 0, 1))
    too_many = bdtrc(seen - 1, shots, np.clip(odds + error, 0, 1))
    require(min(*too_few, *too_many) > 1e-8, f"the counts {seen} have the odds {odds}")


def check_threads(command):
    alike = command("compile", "--emit", "ir") == command("compile", "--emit", "ir", threads=3)
    require(alike, "the circuit depends on the threads")
    require(command("run") == command("run", threads=2), "the result depends on the threads")


def check_optimisation(command):
    plain, optimised = command.adding("-O0").counts()["t"], command.counts()["t"]
    require(optimised <= plain, f"{optimised} T gates, but {plain} at -O0")


def through_aer(command, state):
    """What the compiled gates make of a state of the lowest qubits, where all others end as 0."""
    text = command.compiled("two.qasm").read_text()
    gates = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    circuit = QuantumCircuit(*gates.qregs, *gates.cregs)
    circuit.set_statevector(np.pad(state, (0, 2**gates.num_qubits - len(state))))
    circuit.compose(gates, inplace=True)
    circuit.save_amplitudes(range(len(state)))
    simulator = AerSimulator(method="statevector", max_parallel_threads=1, fusion_enable=False)
    result = simulator.run(circuit, shots=1, seed_simulator=1).result().data()["amplitudes"]
    phase = re.search(r"// gphase\((.*)\)", text)
    command.tally["circuits through Aer"] += 1
    return result * np.exp(1j * float(phase[1]) if phase else 0)


def suits_aer(counts):
    return 0 < counts["qubits"] <= 18 and gates_in(counts) * 2 ** max(counts["qubits"], 13) < 2**26


def distance(found, wanted, up_to_phase):
    if up_to_phase:
        found = found * np.exp(-1j * np.angle(np.vdot(wanted, found)))
    return np.linalg.norm(found - wanted)


def random_state(dice, size):
    state = dice.arrays.normal(size=size) + 1j * dice.arrays.normal(size=size)
    return state / np.linalg.norm(state)
