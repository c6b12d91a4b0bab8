"""Encodings of chains, spins and graphs. These makers choose their own shapes."""

import itertools

import numpy as np

from .terms import Term, call


def szegedy(dice):
    n = dice.randint(2, 4)
    chain = abs(dice.data(n, n, real=True))
    chain[~chain.any(axis=1), 0] = 1
    chain /= chain.sum(axis=1, keepdims=True)
    lift = np.vstack([np.diag(np.sqrt(column)) for column in chain.T])
    if dice.chance(0.4):
        return Term(call("szegedy_lift", chain), lift, 1)
    exchange = np.eye(n * n)[np.arange(n * n).reshape(n, n).T.ravel()]
    return Term(call("szegedy", chain), exchange @ (2 * lift @ lift.T - np.eye(n * n)), 1)


def ising(dice):
    """Biases, weights, and the energy of each configuration."""
    n = dice.randint(1, 3)
    b = np.clip(dice.data(n, 1, real=True)[:, 0], -9, 9)
    w = np.triu(np.clip(dice.data(n, n, real=True), -9, 9), 1)
    spins = 1 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
    return b, w + w.T, spins @ b + np.sum(spins @ w * spins, axis=1)


def acceptance(dice):
    b, w, energies = ising(dice)
    floor = dice.pick(energies.min(), energies.max(), energies.min() - 3, 0)
    matrix = np.diag(np.minimum(1, np.exp((floor - energies) / 2)))
    return Term(call("acceptance", b, w, floor), matrix, 1)


def metropolis(dice):
    b, w, energies = ising(dice)
    beta, clamped = dice.pick(1, 1, 0, 0.3, 4), dice.randrange(len(b))
    moves, size = len(b) - clamped, len(energies)
    matrix = np.zeros((size << (moves - 1).bit_length(), size))
    for k, z in np.ndindex(moves, size):
        bit = 1 << (clamped + k)
        chance = min(1, np.exp(-beta * (energies[z ^ bit] - energies[z])))
        matrix[k * size + (z & ~bit), z] = (-1 if z & bit else 1) * np.sqrt(chance / moves)
    return Term(call("metropolis", b, w, beta, clamped), matrix, np.sqrt(2))


def product_states(dice):
    rows, qubits = dice.randint(1, 3), dice.randint(1, 2)
    chances = [dice.pick(0, 0.5, 1, 1e-9, dice.random(), dice.random()) for _ in range(6)]
    table = np.reshape(chances[: rows * qubits], (rows, qubits))
    padded = 1 << (rows - 1).bit_length()
    matrix = np.eye(padded)
    for p in np.pad(table, ((0, padded - rows), (0, 0))).T:
        matrix = np.vstack([matrix * np.sqrt(1 - p), matrix * np.sqrt(p)])
    return Term(call("product_states", table[0] if rows == 1 else table), matrix, 1)


class Sets:
    """The indices of sets of items."""

    def __init__(self, items, layout="list"):
        self.items, self.layout = items, layout
        self.width = max(1, (items - 1).bit_length())

    def space(self, size):
        return 2 ** (self.items if self.layout == "bits" else self.width * size)

    def index(self, members):
        if self.layout == "bits":
            return sum(1 << v for v in members)
        return sum(v << k * self.width for k, v in enumerate(members))


def subsets(dice):
    groups = dice.cut(dice.randint(1, 5), most=5)
    size, sets = dice.randint(1, min(2, len(groups))), Sets(sum(groups))
    group_of = np.repeat(range(len(groups)), groups)
    column = np.zeros(sets.space(size))
    for members in itertools.combinations(range(sets.items), size):
        column[sets.index(members)] = len(set(group_of[list(members)])) == size
    return Term(call("subsets", groups, size), column, np.linalg.norm(column))


def tuple_to_set(dice):
    n = dice.randint(1, 3)
    size, tuples, sets = dice.randint(1, min(n, 2)), Sets(n), Sets(n, dice.pick("list", "bits"))
    matrix = np.zeros((sets.space(size) * tuples.space(size), tuples.space(size)))
    for members in itertools.permutations(range(n), size):
        index = tuples.index(members)
        matrix[sets.index(sorted(members)) * tuples.space(size) + index, index] = 1
    return Term(call("tuple_to_set", n, size, layout=sets.layout), matrix, 1)


def graph(dice):
    n = dice.randint(2, 5)
    edges = np.triu(dice.arrays.random((n, n)) < dice.pick(0, 0.5, 0.7, 1), 1).astype(int)
    return edges + edges.T, Sets(n, dice.pick("list", "bits"))


def clique_test(dice):
    joined, sets = graph(dice)
    size = dice.randint(1, 3 if sets.items in (3, 4) else 2)
    kept = np.zeros(sets.space(size))
    for members in itertools.permutations(range(sets.items), size):
        kept[sets.index(members)] = all(joined[e] for e in itertools.combinations(members, 2))
    text = call("clique_test", call("graph", joined), size, layout=sets.layout)
    return Term(text, np.diag(kept), 1)


def coboundary(dice):
    joined, sets = graph(dice)
    size = dice.randint(1, 2 if sets.items in (3, 4) else 1)
    matrix = np.zeros((sets.space(size + 1), sets.space(size)))
    for members in itertools.combinations(range(sets.items), size):
        for v in np.flatnonzero(joined[list(members)].all(axis=0)):
            sign = (-1) ** sum(u < v for u in members)
            matrix[sets.index(sorted([*members, v])), sets.index(members)] = sign
    text = call("coboundary", call("graph", joined), size, layout=sets.layout)
    return Term(text, matrix, np.sqrt(sets.items * (size + 1)))


MAKERS = [szegedy, acceptance, metropolis, product_states, subsets, tuple_to_set]
MAKERS += [clique_test, coboundary]
