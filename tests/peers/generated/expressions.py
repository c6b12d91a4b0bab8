"""Draws a term of a given shape from all the makers."""

from dataclasses import dataclass, replace

import numpy as np

from . import algebra, functions, leaves, transforms, walks
from .algebra import dagger, grid, matmul, plus, tensor, times
from .terms import Dice

SIZES = [1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 9, 16]


def is_moderate(term):
    """Whether the square of its size is a double."""
    return term.alpha == 0 or 1e-140 < term.alpha < 1e140


@dataclass(frozen=True)
class Drawer:
    dice: Dice
    depth: int
    transforms: float = 0.35  # The share of the nodes.
    functions: float = 0.12  # The share of the leaves.
    real: bool = False  # Transforms must keep a Hermitian matrix so.

    def below(self, real=False):
        return replace(self, depth=self.depth - self.dice.randint(1, 2), real=real)

    def __call__(self, rows, cols):
        dice = self.dice
        while True:
            if self.depth > 0:
                makers = transforms.MAKERS if dice.chance(self.transforms) else algebra.MAKERS
                term = dice.choice(makers)(dice, self.below(), rows, cols)
            elif dice.chance(0.02):
                term = self.fitted(dice.choice(walks.MAKERS)(dice), rows, cols)
            else:
                makers = functions.MAKERS if dice.chance(self.functions) else leaves.MAKERS
                term = dice.choice(makers)(dice, rows, cols)
            if term and is_moderate(term):
                return term

    def fitted(self, term, rows, cols):
        """The term between such data as give it the shape."""
        height, width = term.matrix.shape
        if max(height, width) > 16:
            return None
        if height != rows:
            term = matmul(leaves.data(self.dice, rows, height), term)
        return term if width == cols else matmul(term, leaves.data(self.dice, width, cols))

    def hermitian(self, size):
        while True:
            term = self.hermitian_node(size) if self.depth > 0 else self.hermitian_leaf(size)
            if term and is_moderate(term):
                return term

    def hermitian_leaf(self, size):
        dice = self.dice
        match dice.randrange(9):
            case 0:
                return leaves.gram(dice, size, size)
            case 1 | 2:
                return leaves.paulis(dice, size, size, real=True)
            case 3:
                return functions.diagonal(dice, size, size, real=True)
            case 4:
                return functions.sparse(dice, size, size, hermitian=True)
            case 5:
                term = self(size, size)
                return term if np.array_equal(term.matrix, term.matrix.conj().T) else None
        x = dice.data(size, size)
        return leaves.encoded(x + x.conj().T) if np.any(x + x.conj().T) else None

    def hermitian_node(self, size):
        dice, below = self.dice, self.below()
        match dice.randrange(7) if not dice.chance(self.transforms) else None:
            case 0:
                a = below(size, size)
                return plus(a, dagger(a))
            case 1:
                a = below(dice.randint(1, 5), size)
                return matmul(dagger(a), a)
            case 2:
                a = below(size, size)
                return matmul(matmul(dagger(a), below.hermitian(size)), a)
            case 3:
                return plus(below.hermitian(size), times(dice.pick(-1, 0.4), below.hermitian(size)))
            case 4:
                low = dice.divisor(size)
                return tensor(below.hermitian(size // low), below.hermitian(low))
            case 5 if size > 1:
                top = dice.randrange(1, size)
                a = below(top, size - top)
                return grid([[(top, top), a], [dagger(a), (size - top, size - top)]])
            case 6:
                maker = dice.pick(algebra.controlled, algebra.on, algebra.partial_trace)
                return maker(dice, lambda n, _: below.hermitian(n), size, size)
        return dice.choice(transforms.HERMITIAN)(dice, self.below(real=True), size, size)

    def any_shape(self):
        dice = self.dice
        if dice.chance(0.1):
            term = dice.choice(walks.MAKERS)(dice)
            return dice.pick(term, term, dagger(term), matmul(dagger(term), term))
        rows = dice.choice(SIZES)
        return self(rows, dice.pick(rows, rows, 1, dice.choice(SIZES)))
