"""Random OpenQASM 3, rich in what optimisers look for, and its meaning from Qiskit's gates."""

from dataclasses import dataclass

import numpy as np
from qiskit.quantum_info import Operator
from scipy.linalg import block_diag

from .terms import QISKIT_GATES

STANDARD = "x y z h s sdg t tdg sx rx ry rz p cx cy cz ch cp crx cry crz swap ccx cswap"
GATE_SETS = [
    STANDARD,
    STANDARD,
    "x cx ccx ccx",
    "h t tdg s cx ccx",
    "h t tdg cx cz x",
    "cx rz h cp",
]
TOFFOLI = "h2 cx12 tdg2 cx02 t2 cx12 tdg2 cx02 t1 t2 h2 cx01 t0 tdg1 cx01"


@dataclass
class Step:
    """`act` maps an ensemble: a density matrix for each record of bits."""

    text: str
    act: callable
    operator: np.ndarray | None = None  # On all qubits, if it is unitary.


def unitary(text, operator):
    def act(ensemble):
        return {bits: operator @ rho @ operator.conj().T for bits, rho in ensemble.items()}

    return Step(text, act, operator)


def merged(*ensembles):
    total = {}
    for ensemble in ensembles:
        for bits, rho in ensemble.items():
            total[bits] = total.get(bits, 0) + rho
    return total


def in_turn(steps):
    text = " ".join(step.text for step in steps)

    def act(ensemble):
        for step in steps:
            ensemble = step.act(ensemble)
        return ensemble

    if any(step.operator is None for step in steps):
        return Step(text, act)
    operator = steps[0].operator
    for step in steps[1:]:
        operator = step.operator @ operator
    return unitary(text, operator)


class Circuit:
    def __init__(self, dice, unitary_on=None):
        self.dice, self.qubits = dice, unitary_on or dice.randint(1, 6)
        self.bits = 0 if unitary_on else dice.pick(0, 0, 1, 2, 3)
        self.definitions = []  # Text, name, matrix.
        self.names = dice.choice(GATE_SETS).split()
        self.favourite = dice.angle()
        for _ in range(dice.pick(0, 0, 1, 2)):
            self.define()
        length = dice.randint(1, 4) if unitary_on else dice.pick(2, 5, 10, 20, 30)
        self.steps = [self.statement(2) for _ in range(length)]
        if not unitary_on and dice.chance(0.3):
            self.steps.insert(0, in_turn([self.reset(q) for q in self.wires(dice.randint(1, 6))]))
        self.steps += [self.measure(q, bit) for bit, q in enumerate(self.wires(self.bits))]

    def text(self):
        lines = ['OPENQASM 3.0;\ninclude "stdgates.inc";', *(d[0] for d in self.definitions)]
        lines += [f"qubit[{self.qubits}] q;", f"bit[{self.bits}] c;" if self.bits else ""]
        return "\n".join([*lines, *(step.text for step in self.steps), ""])

    def operator(self):
        return in_turn(self.steps).operator

    def odds(self):
        """Of each record of bits, if all qubits start as 0."""
        start = np.diag(np.eye(2**self.qubits)[0])
        return {bits: rho.trace().real for bits, rho in in_turn(self.steps).act({0: start}).items()}

    def wires(self, count):
        return self.dice.sample(range(self.qubits), min(count, self.qubits))

    def on(self, text, matrix, wires):
        whole = Operator(np.eye(2**self.qubits)).compose(Operator(matrix), qargs=wires)
        return unitary(f"{text} {', '.join(f'q[{w}]' for w in wires)};", whole.data)

    def named(self, name, wires, *angles):
        text = f"{name}({', '.join(map(repr, angles))})" if angles else name
        return self.on(text, Operator(QISKIT_GATES[name].base_class(*angles)).data, wires)

    def define(self):
        name, outer = f"g{len(self.definitions)}", self.qubits
        self.qubits = self.dice.randint(1, min(outer, 3))
        body = in_turn([self.gates() for _ in range(self.dice.randint(1, 4))])
        phase = self.dice.pick(0, self.dice.angle())
        gates = body.text.replace("q[", "a").replace("]", "")
        arguments = ", ".join(f"a{k}" for k in range(self.qubits))
        text = f"gate {name} {arguments} {{ {gates} gphase({phase!r}); }}"
        self.definitions.append((text, name, np.exp(1j * phase) * body.operator))
        self.qubits = outer

    def gate(self):
        dice = self.dice
        name = dice.choice(self.names)
        angles = [dice.pick(self.favourite, -self.favourite, dice.angle())]
        angles = angles[: len(QISKIT_GATES[name].params)]
        text = f"{name}({angles[0]!r})" if angles else name
        matrix = Operator(QISKIT_GATES[name].base_class(*angles)).data
        if self.definitions and dice.chance(0.2):
            _, text, matrix = dice.choice(self.definitions)
        while dice.chance(0.2):
            idle = np.eye(len(matrix))
            on, off = np.diag([0, 1]), np.diag([1, 0])
            modifier, matrix = dice.pick(
                ("ctrl", np.kron(matrix, on) + np.kron(idle, off)),
                ("negctrl", np.kron(matrix, off) + np.kron(idle, on)),
                ("inv", matrix.conj().T),
                ("pow(2)", matrix @ matrix),
                ("pow(-3)", np.linalg.matrix_power(matrix, -3)),
            )
            text = f"{modifier} @ {text}"
        width = len(matrix).bit_length() - 1
        if width > self.qubits:
            return self.gate()
        return self.on(text, matrix, self.wires(width))

    def gates(self):
        dice, wires = self.dice, self.wires(self.dice.randint(3, 6))
        match dice.randrange(14):
            case 0 if len(wires) >= 3:
                words = [(word.rstrip("012"), word.lstrip("hcxtdg")) for word in TOFFOLI.split()]
                return in_turn([self.named(g, [wires[int(k)] for k in on]) for g, on in words])
            case 1 | 2:
                around = [self.gate() for _ in range(dice.randint(1, 3))]
                undone = [unitary(f"inv @ {s.text}", s.operator.conj().T) for s in around[::-1]]
                return in_turn([*around, self.gate(), *undone])
            case 3 if "rz" in self.names:
                return in_turn(
                    [self.named(dice.pick("rz", "rx"), [w], self.favourite) for w in wires]
                )
            case 4 if "cp" in self.names and len(wires) > 1:
                ladder = list(enumerate(wires[1:], dice.randint(1, 3)))
                return in_turn([self.named("cp", [wires[0], w], np.pi / 2**k) for k, w in ladder])
            case 5 if len(wires) > 1:
                flip = block_diag(np.eye(2 ** len(wires) - 1), -1)
                return self.on(f"ctrl({len(wires) - 1}) @ z", flip, wires)
        return self.gate()

    def projected(self, qubit, value, rho):
        kept = (np.arange(len(rho)) >> qubit & 1) == value
        return rho * np.outer(kept, kept)

    def measure(self, qubit, bit):
        def act(ensemble):
            return merged(
                *(
                    {bits & ~(1 << bit) | value << bit: self.projected(qubit, value, rho)}
                    for bits, rho in ensemble.items()
                    for value in (0, 1)
                )
            )

        return Step(f"c[{bit}] = measure q[{qubit}];", act)

    def reset(self, qubit):
        flip = self.named("x", [qubit]).operator

        def lowered(rho):
            return self.projected(qubit, 0, rho) + flip @ self.projected(qubit, 1, rho) @ flip

        return Step(f"reset q[{qubit}];", lambda e: {bits: lowered(rho) for bits, rho in e.items()})

    def block(self, depth):
        return in_turn([self.statement(depth - 1) for _ in range(self.dice.randint(1, 3))])

    def conditional(self, depth):
        dice = self.dice
        bit, value = dice.randrange(self.bits), dice.randrange(2**self.bits)
        test, holds = dice.pick(
            (f"c[{bit}]", lambda bits: bits >> bit & 1),
            (f"!c[{bit}]", lambda bits: ~bits >> bit & 1),
            (f"c == {value}", lambda bits: bits == value),
        )
        then, otherwise = self.block(depth), dice.maybe(self.block(depth), 0.3)

        def act(ensemble):
            taken = {bits: rho for bits, rho in ensemble.items() if holds(bits)}
            rest = {bits: rho for bits, rho in ensemble.items() if not holds(bits)}
            return merged(then.act(taken), otherwise.act(rest) if otherwise else rest)

        tail = f" else {{ {otherwise.text} }}" if otherwise else ""
        return Step(f"if ({test}) {{ {then.text} }}{tail}", act)

    def statement(self, depth):
        dice, qubit = self.dice, self.wires(1)[0]
        match dice.randrange(24):
            case 0 | 1 if self.bits:
                return self.measure(qubit, dice.randrange(self.bits))
            case 2 if self.bits:
                return self.reset(qubit)
            case 3 | 4 | 5 if self.bits and depth > 0:
                return self.conditional(depth)
            case 6 if depth > 0:
                body, turns = self.block(depth), dice.randint(1, 4)
                loop = in_turn([body] * turns)
                loop.text = f"for int {next(dice.names)} in [1:{turns}] {{ {body.text} }}"
                return loop
        return self.gates()
