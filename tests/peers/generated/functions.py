"""Encodings of functions, whose text is also Python, and is run by Python for the matrix."""

import math

import numpy as np

from .terms import Term, call, literal

PYTHON = {
    name: getattr(np, name)
    for name in "sin cos tan tanh sinh cosh exp sqrt log log2 log10 arctan arcsin arccos".split()  # noqa: SIM905
}
PYTHON |= {
    "floor": math.floor,
    "ceil": math.ceil,
    "popcount": lambda n: int(n).bit_count(),
    "sign": lambda x: int(x > 0) - int(x < 0),
}


def condition(dice, names, depth):
    a, b = whole(dice, names, depth), whole(dice, names, depth - 1)
    test = f"({a} {dice.pick('<', '<=', '==', '!=', '>', '>=')} {b})"
    if dice.chance(0.2):
        return f"({test} {dice.pick('and', 'or', 'and not')} {condition(dice, names, depth - 1)})"
    return test


def whole(dice, names, depth):
    if depth <= 0:
        return dice.pick(*names, *names, f"({dice.randint(-3, 7)})")
    a, b = whole(dice, names, depth - 1), whole(dice, names, depth - dice.randint(1, 2))
    k = dice.pick(1, 2, 3, 4, 5, 7, -2, -3)
    return dice.pick(
        f"({a} {dice.pick('+', '-', '*')} {b})",
        f"({a} {dice.pick('+', '-', '*')} {b})",
        # With a constant after it, ^ is refused for looking like a power.
        f"(({a} + 0) {dice.pick('&', '|', '^')} ({names[0]} + {b}))",
        f"({a} {dice.pick('%', '//')} {k})",
        f"({a} {dice.pick('%', '//')} ({dice.pick('', '-')}(abs({b}) + 1)))",
        f"({a} {dice.pick('<<', '>>')} {dice.pick(abs(k) % 4, f'({b} % 3)')})",
        f"{dice.pick('abs', 'sign', 'popcount', '-', '~')}({a})",
        f"{dice.pick('min', 'max')}({a}, {b})",
        f"{dice.pick('floor', 'ceil', 'round')}({a} / {dice.pick(2, 4)})",
        f"({a} ** {dice.pick(0, 2, 3)})",
        f"({a} * ({a} < {b}))",
        f"{literal(dice.arrays.integers(-4, 9, abs(k)))}[{a} % {abs(k)}]",
    )


def fraction(dice, names, depth):
    if depth <= 0:
        n = whole(dice, names, dice.pick(0, 1, 1, 2, 3))
        table = dice.arrays.normal(size=3).round(2)
        return dice.pick(n, f"({n} / {dice.pick(3, 4, -7)})", f"{literal(table)}[{n} % 3]")
    a, b = fraction(dice, names, depth - 1), fraction(dice, names, depth - dice.randint(1, 2))
    return dice.pick(
        f"({a} {dice.pick('+', '-', '*')} {b})",
        f"({a} {dice.pick('+', '-', '*')} {b})",
        f"({a} / (abs({b}) + 0.5))",
        f"{dice.pick('sin', 'cos', 'tanh', 'arctan', 'abs')}({a})",
        f"{dice.pick('sqrt', 'log', 'log2', 'log10')}(abs({a}) + 0.25)",
        f"{dice.pick('arcsin', 'arccos', 'tan', 'sinh', 'cosh', 'exp')}(0.9 * sin({a}))",
        f"exp(-abs({a}))",
        f"{dice.pick('min', 'max')}({a}, {b})",
        f"((abs({a}) + 1) ** {dice.pick(0.5, -1, 2, -1.5)})",
    )


def number(dice, names, real):
    a, b = fraction(dice, names, dice.pick(0, 0, 1, 1, 2, 3)), fraction(dice, names, 0)
    return a if real else dice.pick(a, a, a, f"exp(1j * {a})", f"({a} + 1j * {b})")


def declared(dice, names, result, test=None, other=None):
    """The name of a def, its text, and the same function in Python."""
    name, parameters = next(dice.names), ", ".join(names)
    branch = f"if {test} {{ return {other} }}; " if test else ""
    text = f"def {name}({parameters}) {{ {branch}return {result} }}\n"
    result = f"{other} if {test} else {result}" if test else result
    return name, text, eval(f"lambda {parameters}: {result}", dict(PYTHON))


def valued(dice, names, real=False):
    test = dice.maybe(condition(dice, names, 1), 0.3)
    return declared(dice, names, number(dice, names, real), test, number(dice, names, real))


def height(values):
    """Cancellation may leave less than the arithmetic can resolve."""
    return max(np.abs(values).max(), 1)


def diagonal(dice, rows, cols, real=False):
    if rows == cols:
        name, text, f = valued(dice, ["i"], real)
        matrix = np.diag([complex(f(i)) for i in range(rows)])
        return Term(call("diagonal", name, rows), matrix, height(matrix), declarations=text)


def dense(dice, rows, cols):
    name, text, f = valued(dice, ["i", "j"])
    matrix = np.array([[complex(f(i, j)) for j in range(cols)] for i in range(rows)])
    if dice.chance(0.6):
        alpha = height(matrix) * np.sqrt(rows * cols)
        return Term(call("dense", name, rows, cols), matrix, alpha, declarations=text)
    u, v = dice.data(rows, 1), dice.data(cols, 1)
    alpha = height(matrix) * np.linalg.norm(u) * np.linalg.norm(v)
    weights = call("encode", u), call("encode", v)
    return Term(call("dense", name, *weights), u * matrix * v.conj().T, alpha, declarations=text)


def bijection(dice, size):
    """The texts of a function of i and of its inverse."""
    k = dice.randint(-size, 2 * size)
    unit = dice.choice([a for a in range(1, size + 1) if math.gcd(a, size) == 1])
    order = dice.arrays.permutation(size)
    options = [
        (f"(i + {k}) % {size}", f"(i - {k}) % {size}"),
        (f"({unit} * i + {k}) % {size}", f"(i - {k}) * {pow(unit, -1, size)} % {size}"),
        (f"{size - 1} - i",) * 2,
        (f"{literal(order)}[i]", f"{literal(np.argsort(order))}[i]"),
    ]
    if size & (size - 1) == 0:
        options.append((f"(i + 0) ^ ({k} % {size})",) * 2)
    return dice.choice(options)


def permutation(dice, rows, cols):
    if rows == cols:
        there, back = bijection(dice, rows)
        name, text, f = declared(dice, ["i"], there)
        matrix = np.eye(rows)[:, [f(i) for i in range(rows)]]
        return Term(
            call("permutation", name, f"lambda i: {back}", rows), matrix, 1, declarations=text
        )


def sparse(dice, rows, cols, hermitian=False):
    if rows != cols:
        return None
    pairs = [bijection(dice, rows) for _ in range(dice.randint(1, 2 if hermitian else 3))]
    if dice.chance(0.3):
        pairs[0] = ("i + 1", "i - 1")  # It leaves the matrix at one end.
    if hermitian:
        pairs += [pair[::-1] for pair in pairs] + [("i", "i")] * dice.randint(0, 1)
    there, back = (
        " + ".join(f"(s == {s}) * ({pair[side]})" for s, pair in enumerate(pairs))
        for side in (0, 1)
    )
    if dice.chance(0.3):
        pairs = range(2 * dice.randint(0, 1) + 1)
        there = back = f"(i + s - {len(pairs) // 2}) % {rows}"
    entry = number(dice, [f"(i + ({there}))"] if hermitian else ["i", "s"], hermitian)
    column_name, text, column = declared(dice, ["i", "s"], there)
    outside = f"not 0 <= {there} < {rows}"
    value_name, value_text, value = declared(dice, ["i", "s"], entry, outside, "0")
    matrix = np.zeros((rows, rows), complex)
    values = [[value(i, s) for s in range(len(pairs))] for i in range(rows)]
    for (i, s), x in np.ndenumerate(values):
        matrix[i, column(i, s) % rows] += x
    way_back = [] if hermitian else [f"row = lambda i, s: {back}"]
    whole_call = call("sparse", column_name, value_name, rows, len(pairs), *way_back)
    return Term(whole_call, matrix, len(pairs) * height(values), declarations=text + value_text)


MAKERS = [diagonal, dense, permutation, sparse]
