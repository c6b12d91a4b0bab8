"""Random circuits and programs, and what is in a written circuit."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from rows import Workshop

QUBITS = 100
BLOCK = 50_000
WITHIN = 0.05
TOFFOLI = (
    "h {2};cx {1},{2};tdg {2};cx {0},{2};t {2};cx {1},{2};tdg {2};cx {0},{2};"
    "t {1};t {2};h {2};cx {0},{1};t {0};tdg {1};cx {0},{1}"
)
REGRESSION = f"""\
let x = read("x.npy")
let A = encode(rbf_kernel(x, x, scale = 1.0)) + 0.25 * identity(len(x))
let k = encode(rbf_kernel(x, reshape(read("query.npy"), [1, 2]), scale = 1.0))
let weights = adjoint(k) @ inverse(A, min_singular = 0.25)
output mean = estimate(weights @ encode(read("y.npy")), within = {WITHIN})
"""

Line = Callable[[random.Random], str]


def qasm(qubits: int, lines: Iterable[str], version: int = 2) -> str:
    """Its qubits are `q`, and it has one bit, `c`, if a line measures."""
    body = "".join(f"{line};\n" for line in lines)
    if version == 3:
        return f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[{qubits}] q;\n{body}'
    bit = "creg c[1];\n" if "measure" in body else ""
    return f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{qubits}];\n{bit}{body}'


def operands(draws: random.Random, count: int) -> str:
    return ",".join(f"q[{i}]" for i in draws.sample(range(QUBITS), count))


def clifford_t(draws: random.Random) -> str:
    name = draws.choice(["h", "s", "t", "cx", "cx"])
    return f"{name} {operands(draws, len(name))}"


def rotation(draws: random.Random) -> str:
    angle = draws.choice(["{}", "pi*{}", "sqrt({})", "2*cos({})"]).format(draws.random())
    return f"rz({angle}) {operands(draws, 1)}"


def feedback(draws: random.Random) -> str:
    if draws.random() > 0.1:
        return clifford_t(draws)
    measure = f"measure {operands(draws, 1)} -> c[0]"
    return draws.choice([measure, f"if (c == 1) cx {operands(draws, 2)}"])


def random_lines(shop: Workshop, line: Line, gates: int) -> list[str]:
    """A long circuit repeats a block."""
    return [line(shop.draws) for _ in range(min(gates, BLOCK))] * max(1, gates // BLOCK)


def adders(shop: Workshop, count: int, bits: int) -> str:
    """Ripple-carry additions between random registers, each Toffoli as seven T gates."""
    qubits = [f"q[{i}]" for i in range(3 * bits + 1)]
    steps = []
    for _ in range(count):
        chosen = shop.draws.sample(qubits, 2 * bits + 1)
        triples = [chosen[i : i + 3] for i in range(0, 2 * bits, 2)]
        steps += [f"cx {a},{b};cx {a},{c};{TOFFOLI.format(c, b, a)}" for c, b, a in triples]
        steps += [f"{TOFFOLI.format(c, b, a)};cx {a},{c};cx {c},{b}" for c, b, a in triples[::-1]]
    return qasm(len(qubits), ";".join(steps).split(";"))


def size_of(text: str) -> str:
    width = re.findall(r"qreg q\[(\d+)\]", text)[0]
    return f"{text.count(';') - 3:,} gates on {width} qubits"


def gates_in(text: str) -> Counter[str]:
    """Of flat OpenQASM or IR."""
    return Counter(re.findall(r"^ *(h|s|sdg|t|tdg|cx|cz|x|y|z) ", text, re.MULTILINE))


def t_gates_in(text: str) -> int:
    gates = gates_in(text)
    return gates["t"] + gates["tdg"]


def regression(shop: Workshop, rows: int) -> tuple[Path, float]:
    """The mean of a Gaussian process on random points, and its value by NumPy."""
    x, query = shop.normal(rows, 2), shop.normal(1, 2)
    y = np.sin(x.sum(axis=1)) + 0.3 * shop.normal(rows)

    def kernel(others: Any) -> Any:
        return np.exp(-np.sum((x[:, None] - others) ** 2, axis=2) / 2)

    mean = kernel(query)[:, 0] @ np.linalg.solve(kernel(x) + 0.25 * np.eye(rows), y)
    return shop.program(REGRESSION, x=x, query=query, y=y), float(mean)
