"""Terms that combine others. `draw(rows, cols)` gives an operand."""

import numpy as np

from . import leaves
from .terms import Term, call, literal, qubits_of


def plus(a, b, sign="+"):
    matrix = a.matrix + b.matrix if sign == "+" else a.matrix - b.matrix
    return Term(f"({a} {sign} {b})", matrix, a.alpha + b.alpha, (a, b))


def times(factor, a):
    return Term(f"({literal(factor)} * {a})", factor * a.matrix, abs(factor) * a.alpha, (a,))


def matmul(a, b):
    return Term(f"({a} @ {b})", a.matrix @ b.matrix, a.alpha * b.alpha, (a, b))


def dagger(a):
    return Term(call("adjoint", a), a.matrix.conj().T, a.alpha, (a,))


def tensor(a, b):
    return Term(call("kron", a, b), np.kron(a.matrix, b.matrix), a.alpha * b.alpha, (a, b))


def grid(rows):
    """Each block is a term, or the shape of a zero."""
    terms = [[b if isinstance(b, Term) else Term("0", np.zeros(b), 0) for b in row] for row in rows]
    text = ", ".join(f"[{', '.join(map(str, row))}]" for row in terms)
    matrix = np.block([[block.matrix for block in row] for row in terms])
    parts = tuple(block for row in rows for block in row if isinstance(block, Term))
    return Term(f"blocks([{text}])", matrix, sum(part.alpha for part in parts), parts)


def summed(dice, draw, rows, cols):
    a = draw(rows, cols)
    return plus(a, a if dice.chance(0.1) else draw(rows, cols), dice.choice("+-"))


def scaled(dice, draw, rows, cols):
    factor = dice.pick(-1, -1, 1j, 0.6 - 0.8j, 0.3, 1, 2, -2.5, 0) * dice.scale()
    a = draw(rows, cols)
    if factor and dice.chance(0.2):
        return Term(f"({a} / {literal(factor)})", a.matrix / factor, a.alpha / abs(factor), (a,))
    return times(factor, a)


def product(dice, draw, rows, cols):
    middle = dice.pick(rows, cols, dice.randint(1, 6))
    a = draw(rows, middle)
    if rows == cols and dice.chance(0.25):
        return matmul(a, a if middle == rows and dice.chance(0.5) else dagger(a))
    return matmul(a, draw(middle, cols))


def adjoint(dice, draw, rows, cols):
    return dagger(draw(cols, rows))


def kron(dice, draw, rows, cols):
    r = dice.divisor(rows)
    c = r if rows == cols and dice.chance(0.6) else dice.divisor(cols)
    return tensor(draw(rows // r, cols // c), draw(r, c))


def blocks(dice, draw, rows, cols):
    heights, widths = dice.cut(rows), dice.cut(cols)
    used = dice.arrays.random((len(heights), len(widths))) < 0.3
    for k in range(max(used.shape)):
        used[k % len(heights), -1 - k % len(widths)] = True
    return grid(
        [
            [draw(h, w) if used[i, j] else (h, w) for j, w in enumerate(widths)]
            for i, h in enumerate(heights)
        ]
    )


def controlled(dice, draw, rows, cols):
    if rows == cols and rows % 2 == 0:
        a = draw(rows // 2, rows // 2)
        matrix = np.kron(np.eye(rows // 2), np.diag([1, 0])) + np.kron(a.matrix, np.diag([0, 1]))
        return Term(call("controlled", a), matrix, max(a.alpha, 1), (a,))


def on(dice, draw, rows, cols):
    if rows == cols and (qubits := qubits_of(rows)):
        wires = dice.sample(range(qubits), dice.randint(1, qubits))
        return leaves.placed(draw(2 ** len(wires), 2 ** len(wires)), wires, qubits)


def partial_trace(dice, draw, rows, cols):
    if rows != cols or rows > 6:
        return None
    inner, traced = dice.divisor(rows), dice.randint(1, 3)
    sizes, size = [rows // inner, traced, inner], rows * traced
    a = draw(size, size)
    matrix = np.einsum("atbctd->abcd", a.matrix.reshape(sizes * 2)).reshape(rows, rows)
    return Term(call("partial_trace", a, sizes, 1), matrix, a.alpha * traced, (a,))


def reduced_state(dice, draw, rows, cols):
    def outer(size, _):
        u = draw(size, 1)
        pure = matmul(u, dagger(u) if dice.chance(0.6) else draw(1, size))
        return plus(pure, leaves.identity(dice, size, size)) if dice.chance(0.2) else pure

    return partial_trace(dice, outer, rows, cols)


MAKERS = [summed, summed, scaled, product, product, adjoint, kron, blocks, controlled, on]
MAKERS += [partial_trace, reduced_state]
