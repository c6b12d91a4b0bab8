"""Functions of encodings. Each promise that is declared is true, and is often tight."""

import numpy as np

from .algebra import dagger, matmul, plus, times
from .leaves import identity
from .terms import Term, call, literal

# The least that a singular value or a gap may be, and the most that counts as 0, beside alpha.
LEAST, ROUNDING = 0.02, 1e-14


def lower_bound(dice, value):
    return dice.maybe(value * dice.pick(1, 0.99, 0.6))


def spectrum(draw, size):
    """A Hermitian term with its eigenvalues and a way to put others in their place."""
    h = draw.hermitian(size)
    values, vectors = np.linalg.eigh(h.matrix)
    return h, values, lambda others: vectors * others @ vectors.conj().T


def eigenvalue_bounds(dice, h, values):
    if dice.chance(0.6) or abs(values).max() < LEAST * h.alpha:
        return {}
    slack = dice.pick(0, 0.01, 0.2) * h.alpha
    return {"min_eigenvalue": values[0] - slack, "max_eigenvalue": values[-1] + slack}


def separated(values, alpha):
    """Which of the values are not 0, if that is clear and some are."""
    kept = values > LEAST * alpha
    return kept if kept.any() and np.all(kept | (values < ROUNDING * alpha)) else None


def inverse(dice, draw, rows, cols):
    a = draw(cols, rows)
    if rows == cols and dice.chance(0.25):
        ridge = times(dice.pick(0.1, 1) * a.alpha**2, identity(dice, rows, rows))
        a = plus(matmul(dagger(a), a), ridge)
    w, s, vh = np.linalg.svd(a.matrix, full_matrices=False)
    kept = separated(s, a.alpha)
    if kept is None:
        return None
    cutoff = None if kept.all() else 0
    if kept.sum() > 1 and s[0] - s[kept][-1] > 0.2 * a.alpha and dice.chance(0.3):
        cutoff = 1.01 * s[kept][-1]
        kept = s > cutoff
        if s[kept][-1] - cutoff < LEAST * a.alpha:
            return None
    least = s[kept][-1]
    matrix = (w[:, kept] / s[kept] @ vh[kept]).conj().T
    promise = dice.maybe(least) if cutoff else lower_bound(dice, least)
    return Term(call("inverse", a, min_singular=promise, cutoff=cutoff), matrix, 2 / least, (a,))


def polynomial(dice, draw, rows, cols):
    if rows != cols:
        return None
    h, values, rebuilt = spectrum(draw, rows)
    weights = dice.data(dice.randint(1, 6), 1, draw.real)[:, 0]
    if not 1e-20 < h.alpha < 1e20:
        return None
    coefficients = weights / h.alpha ** np.arange(len(weights))
    text = call("polynomial", h, coefficients, **eigenvalue_bounds(dice, h, values))
    return Term(text, rebuilt(np.polyval(coefficients[::-1], values)), abs(weights).sum(), (h,))


def smooth(dice, alpha, options):
    """A function of t / alpha, as text and in Python."""
    text = dice.choice(options).replace("T", f"(t / {literal(alpha)})")
    return f"lambda t: {text}", np.vectorize(eval(f"lambda t: {text} + 0j", dict(vars(np))))


def apply(dice, draw, rows, cols):
    if rows != cols:
        return None
    h, values, rebuilt = spectrum(draw, rows)
    if h.alpha == 0:
        return None
    options = ["exp(T)", "cos(3 * T)", "tanh(4 * T)", "1 / (T + 1.5)", "sqrt(T + 2)", "T", "0.5"]
    options += ["T * T", "exp(-9 * T * T)"] + ([] if draw.real else ["exp(2j * T)", "1 / (T + 1j)"])
    promises = eigenvalue_bounds(dice, h, values)
    if abs(values).min() > 0.1 * h.alpha and dice.chance(0.4):
        options = ["sign(T)", "0.1 / T", "abs(T)", "log(abs(T))"]
        promises["min_singular"] = 0.9 * abs(values).min()
    text, f = smooth(dice, h.alpha, options)
    return Term(call("apply", text, h, **promises), rebuilt(f(values)), 3, (h,))


def apply_singular(dice, draw, rows, cols):
    even = rows == cols and dice.chance(0.5)
    a = draw(dice.randint(1, 5) if even else rows, cols)
    if a.alpha == 0:
        return None
    w, s, vh = np.linalg.svd(a.matrix, full_matrices=even)
    promises = {
        "max_singular": dice.maybe(s[0] * dice.pick(1, 1.1), 0.3 * (s[0] > LEAST * a.alpha))
    }
    if even:
        text, f = smooth(dice, a.alpha, ["cos(3 * T)", "1 / (1 + 4 * T * T)", "T * T"])
        matrix = vh.conj().T * f(np.pad(s, (0, cols - len(s)))) @ vh
    else:
        text, f = smooth(dice, a.alpha, ["sin(3 * T)", "T / (0.2 + T * T)", "T", "1j * T ** 3"])
        matrix = w * f(s) @ vh
    promises["parity"] = "even" if even else "odd"
    return Term(call("apply_singular", text, a, **promises), matrix, 1.5, (a,))


def evolve(dice, draw, rows, cols):
    if rows == cols:
        h, values, rebuilt = spectrum(draw, rows)
        time = dice.pick(0, 1e-6, 0.3, 1, -2, 7, 40) / (h.alpha or 1)
        return Term(call("evolve", h, time), rebuilt(np.exp(-1j * time * values)), 2, (h,))


def project(dice, draw, rows, cols):
    if rows != cols:
        return None
    h, values, rebuilt = spectrum(draw, rows)
    slack = dice.pick(0, 0.01) * h.alpha
    low, high = sorted(dice.choices([*values, *values, -np.inf, np.inf, 0], k=2))
    low, high = low - slack, high + slack
    distance = np.maximum(low - values, values - high)
    kept = distance <= ROUNDING * h.alpha
    gap = distance[~kept].min(initial=h.alpha)
    if gap <= 2 * LEAST * h.alpha or low == np.inf or high == -np.inf:
        return None
    promises = eigenvalue_bounds(dice, h, values) | {"gap": lower_bound(dice, gap)}
    return Term(call("project", h, low, high, **promises), rebuilt(kept), 1.5, (h,))


def project_singular(dice, draw, rows, cols):
    if rows != cols:
        return None
    a = draw(dice.randint(1, 5), cols)
    _, s, vh = np.linalg.svd(a.matrix)
    steps = -np.diff(np.pad(s, (0, cols - len(s))))
    cuts = [0, *(1 + np.flatnonzero(steps > 2 * LEAST * a.alpha)), cols]
    start, stop = sorted(dice.sample(cuts, 2))
    matrix = vh[start:stop].conj().T @ vh[start:stop]
    return Term(call("project_singular", a, start, stop), matrix, 1.5, (a,))


def kernel_projector(dice, draw, rows, cols):
    if rows != cols:
        return None
    a = draw(dice.randint(1, rows), cols)
    _, s, vh = np.linalg.svd(a.matrix, full_matrices=False)
    if (kept := separated(s, a.alpha)) is None or s[kept][-1] < 0.1 * a.alpha:
        return None
    method = dice.pick(None, "qsvt", "phase_estimation")
    text = call("kernel_projector", a, gap=lower_bound(dice, s[kept][-1]), method=method)
    return Term(text, np.eye(cols) - vh[kept].conj().T @ vh[kept], 1, (a,))


def amplify(dice, draw, rows, cols):
    a = draw(rows, cols)
    if cols == 1 and dice.chance(0.3) and (solver := inverse(dice, draw, rows, rows)):
        a = matmul(solver, a)
    w, s, vh = np.linalg.svd(a.matrix, full_matrices=False)
    if s[-1] > LEAST * a.alpha:
        most = dice.maybe(s[0] * dice.pick(1, 1.01, 2))
        text = call("amplify", a, min_norm=lower_bound(dice, s[-1]), max_norm=most)
        return Term(text, w @ vh, 1.5, (a,))


def gibbs(dice, draw, rows, cols):
    purified = rows != cols
    size = int(np.sqrt(rows)) if purified else rows
    if purified and (size**2, 1) != (rows, cols):
        return None
    h, values, rebuilt = spectrum(draw, size)
    beta = dice.pick(0, 0.5, 2, -1, 6) / (h.alpha or 1)
    weights = np.exp(-beta * values) / np.exp(-beta * values).sum()
    promises = eigenvalue_bounds(dice, h, values)
    text = call("gibbs", h, beta, purified=int(purified) or None, **promises)
    return Term(text, rebuilt(np.sqrt(weights)).ravel() if purified else rebuilt(weights), 2, (h,))


HERMITIAN = [polynomial, apply, project, project_singular, kernel_projector, gibbs]
MAKERS = [*HERMITIAN, inverse, inverse, apply_singular, evolve, amplify]
