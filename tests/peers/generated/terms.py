"""An encoding as text, beside its matrix, and the draws that all kinds of term share."""

import itertools
import random
from dataclasses import dataclass

import numpy as np
from qiskit.circuit.library import get_standard_gate_name_mapping

QISKIT_GATES = get_standard_gate_name_mapping()
FIXED_GATES = "x y z h s sdg t tdg sx sxdg cx cy cz ch swap ccx ccz cswap"
GATES = f"{FIXED_GATES} rx ry rz p crx cry crz cp rxx ryy rzz u".split()


@dataclass
class Term:
    text: str
    matrix: np.ndarray
    alpha: float  # Roughly the compiler's. Accuracies are asked for in proportion to it.
    parts: tuple = ()
    declarations: str = ""
    file: tuple = ()  # The name and text of one that it reads.

    def __post_init__(self):
        self.matrix = np.asarray(self.matrix, complex).reshape(len(self.matrix), -1)
        self.alpha = float(self.alpha)

    def __str__(self):
        return self.text

    def walk(self):
        """Every term within, the innermost first."""
        for part in self.parts:
            yield from part.walk()
        yield self


def literal(value):
    return repr(np.asarray(value).tolist())


def call(name, *arguments, **keywords):
    """The text of a call, without the keywords that are None."""
    texts = [str(a) if isinstance(a, str | Term) else literal(a) for a in arguments]
    texts += [f"{key} = {literal(v)}" for key, v in keywords.items() if v is not None]
    return f"{name}({', '.join(texts)})"


def qubits_of(size):
    """None unless the size is a power of two."""
    return size.bit_length() - 1 if size & (size - 1) == 0 else None


class Dice(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.arrays = np.random.default_rng(seed)
        self.names = (f"f{i}" for i in itertools.count())

    def chance(self, probability):
        return self.random() < probability

    def pick(self, *options):
        return self.choice(options)

    def maybe(self, value, probability=0.5):
        return value if self.chance(probability) else None

    def shuffled(self, items):
        return self.sample(list(items), len(items))

    def divisor(self, size):
        return self.choice([d for d in range(1, size + 1) if size % d == 0])

    def cut(self, size, most=3):
        """Positive numbers that add up to the size."""
        edges = self.sample(range(1, size), self.randrange(min(size, most)))
        return np.diff([0, *sorted(edges), size]).tolist()

    def angle(self):
        eighths = self.randint(-9, 9) * np.pi / 4
        plain = round(self.uniform(-7, 7), 3)
        return self.pick(plain, plain, eighths, eighths + 1e-6, np.pi / 2 ** self.randint(3, 6))

    def gate(self, name):
        """Its text, and Qiskit's gate."""
        angles = [self.angle() for _ in QISKIT_GATES[name].params]
        return call(name, *angles) if angles else name, QISKIT_GATES[name].base_class(*angles)

    def scale(self):
        return 10.0 ** self.pick(-100, -30, -9, -4, 3, 8, 30, 100) if self.chance(0.06) else 1

    def data(self, rows, cols, real=False):
        shape = (rows, cols)
        i, j = np.indices(shape)
        x = self.arrays.normal(size=shape).round(2)
        if not real and self.chance(0.25):
            x = self.pick(0, 1, 1) * x + 1j * self.arrays.normal(size=shape).round(2)
        pattern = self.pick(
            *[x] * 5,
            np.sign(x.real),
            np.full(shape, x[0, 0]),
            x * (self.arrays.random(shape) < 0.3),
            x * (self.arrays.random((rows, 1)) < 0.6),
            x * (self.arrays.random((1, cols)) < 0.6),
            x * (i == j),
            x * (abs(i - j) <= 1),
            x * (i * cols // rows == j),
            x * ((i == self.randrange(rows)) & (j == self.randrange(cols))),
            x * 10.0 ** self.arrays.integers(-9, 1, shape),
            x[(i - j) % rows, 0],
            x[i % 2, j % 2],
        )
        return pattern * self.scale() if pattern.any() else self.data(rows, cols, real)
