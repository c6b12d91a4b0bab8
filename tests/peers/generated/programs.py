"""Whole programs: an encoding A, and a readout or an export of it."""

from dataclasses import dataclass

import numpy as np

from .algebra import dagger, matmul
from .expressions import SIZES, Drawer, is_moderate
from .leaves import encoded
from .terms import Term, call

CONFIDENCES = [0.95, 0.95, 0.7, 0.999]


@dataclass
class Program:
    term: Term
    kind: str  # The built-in that gives the result.
    request: str
    expected: np.ndarray  # The result; or the values that it may have, and for a sample their odds.
    within: float = 0
    confidence: float = 1

    def write(self, path):
        path.write_text(self.text())
        for name, text in filter(None, (part.file for part in self.term.walk())):
            path.with_name(name).write_text(text)

    def text(self):
        declarations = "".join(dict.fromkeys(part.declarations for part in self.term.walk()))
        outputs = f"output matrix = entries(A)\noutput result = {self.request}\n"
        return f"{declarations}let A = {self.term}\n{outputs}"


def accuracy(term, share):
    return float(f"{share * (term.alpha or 1):.2g}")


def export(term, share):
    within = accuracy(term, share)
    return Program(term, "circuit", call("circuit", "A", within), term.matrix, within)


def readout(dice, term, kind, operands, expected, share=None, **keywords):
    within = accuracy(term, share or dice.pick(2, 0.3, 0.1, 0.03, 0.01, 1e-3))
    confidence = dice.choice(CONFIDENCES)
    size = np.linalg.norm(expected)
    if kind in ("estimate", "estimate_norm") and size > 0.01 * term.alpha and dice.chance(0.15):
        keywords["relative"], within = 0.05, 0.05 * size
    else:
        keywords["within"] = within
    request = call(kind, *operands, **keywords, confidence=confidence)
    return Program(term, kind, request, np.asarray(expected), within, confidence)


def probe(dice, size):
    vector = dice.arrays.normal(size=size) * dice.pick(1, 1, np.exp(1j * np.arange(size)))
    return encoded((vector / np.linalg.norm(vector)).round(3))


def column(dice, term):
    width = term.matrix.shape[1]
    return term if width == 1 else matmul(term, probe(dice, width))


def estimate(dice, draw):
    if dice.chance(0.2):
        v = draw.below()(dice.choice(SIZES), 1)
        term = matmul(matmul(dagger(v), draw.below().hermitian(len(v.matrix))), v)
        return readout(dice, term, "estimate", ["A"], term.matrix, real=dice.maybe(1))
    term = column(dice, draw.any_shape())
    if len(term.matrix) > 1:
        term = matmul(dagger(probe(dice, len(term.matrix))), term)
    return readout(dice, term, "estimate", ["A"], term.matrix)


def estimate_norm(dice, draw):
    term = column(dice, draw.any_shape())
    return readout(dice, term, "estimate_norm", ["A"], np.linalg.norm(term.matrix))


def estimate_eigenvalue(dice, draw):
    term = draw.hermitian(dice.choice(SIZES))
    size = len(term.matrix)
    start = Drawer(dice, dice.randint(0, 1))(size, 1)
    if np.linalg.norm(start.matrix) <= 0.05 * start.alpha or any(
        part.declarations or part.file for part in start.walk()
    ):
        start = probe(dice, size)
    return readout(dice, term, "estimate_eigenvalue", ["A", start], np.linalg.eigvalsh(term.matrix))


def several(dice, draw):
    method = dice.pick(None, "entries", "cheapest", "gradient")
    size = dice.randint(1, 5 if method in (None, "entries") else 2)  # More take seconds.
    term = draw(size, 1)
    share = dice.pick(0.5, 1) if method in ("gradient", "cheapest") else None
    if dice.chance(0.6):
        return readout(dice, term, "tomography", ["A"], term.matrix, share, method=method)
    scalars = ", ".join(f"adjoint(basis({i}, {size})) @ A" for i in range(size))
    return readout(dice, term, "estimate_all", [f"[{scalars}]"], term.matrix, share, method=method)


def sample(dice, draw):
    term = column(dice, draw.any_shape())
    size = np.linalg.norm(term.matrix)
    if size <= 0.02 * term.alpha:
        return export(term, 1e-3)
    request = call("sample", "A", 40, min_norm=dice.maybe(0.9 * size, 0.3))
    return Program(term, "sample", request, abs(term.matrix[:, 0] / size) ** 2, 0, 0.95)


def exported(dice, draw):
    return export(draw.any_shape(), dice.pick(3, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-3, 1e-5, 1e-7))


def draw_program(dice):
    maker = dice.pick(
        *[exported] * 7, *[estimate] * 2, estimate_norm, estimate_eigenvalue, several, sample
    )
    # Faults show sooner in programs that have much of one thing than in an even mixture.
    depth, transforms = dice.pick(0, 1, 1, 2, 2, 3, 3, 4), dice.pick(0, 0.35, 0.35, 0.9)
    draw = Drawer(dice, depth, transforms, functions=dice.pick(0, 0.12, 0.12, 0.9))
    with np.errstate(over="ignore"):
        while not is_moderate((program := maker(dice, draw)).term):
            pass
    return program
