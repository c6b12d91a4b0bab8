"""Lookups, state preparation and block-encodings: qlathe beside Qualtran, PennyLane and Qiskit.

Usage: python bench/loading.py [--full] [--only lookups limits states matrices depth speed]
Needs build/qlathe, and the packages of bench/requirements.txt. --full goes on to 2^20 entries.

qlathe's figures are counts of the gates that it emits. Those of Qualtran and PennyLane are their
own estimates, and their Clifford counts for a lookup leave the unload out.
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import loading_peers as peers
import numpy as np
from common import metered
from loading_peers import Cost
from numpy.typing import NDArray

BITS = 16
ERROR = 1e-3
LOOKUP = f'circuit(lookup(read("data.npy"), bits = {BITS}), error = 0)'
ENCODE = f'circuit(encode(read("data.npy")), error = {ERROR})'


@dataclass(frozen=True)
class Run:
    circuit: dict[str, Any]
    seconds: float
    mebibytes: float

    @property
    def cost(self) -> Cost:
        return Cost(*(self.circuit[key] for key in ("t", "qubits", "clifford", "alpha")))

    def note(self) -> str:
        method = "".join(choice["method"] + ", " for choice in self.circuit["choices"])
        return f"{method}{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def count(expression: str, data: NDArray[Any], *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "data.npy", data)
        program = Path(folder) / "program.qla"
        program.write_text(f"output result = {expression}\n")
        done, mebibytes = metered("count", program, "--json", "--threads", 1, *flags)
    return Run(done.json()["circuits"][0], done.cpu, mebibytes)


def random_table(address_bits: int) -> NDArray[np.int64]:
    return np.random.default_rng(address_bits).integers(2**BITS, size=2**address_bits)


def compare(title: str, ours: Run, others: dict[str, Cost]) -> None:
    """The ratio is that of alpha times T."""
    print(f"\n{title:<34}{'alpha':>8}{'T':>12}{'qubits':>8}{'Clifford':>13}{'ratio':>8}")
    for name, cost in {"qlathe": ours.cost, **others}.items():
        ratio = cost.alpha * cost.t / (ours.cost.alpha * ours.cost.t)
        clifford = "-" if cost.clifford is None else f"{cost.clifford:,.0f}"
        print(
            f"  {name:<32}{cost.alpha:>8.3g}{cost.t:>12,.0f}{cost.qubits or '-':>8}{clifford:>13}"
            f"{ratio:>8.2f}  {ours.note() if name == 'qlathe' else ''}".rstrip(),
            flush=True,
        )


def lookups(full: bool) -> None:
    for size in range(10, 21) if full else (10, 13, 16):
        load, both = min(peers.qualtran_lookups(2**size, BITS), key=lambda pair: pair[1].t)
        others = {
            "Qualtran, load and unload": both,
            "Qualtran, load alone": load,
            "PennyLane, load alone": peers.pennylane_lookup(2**size, BITS),
        }
        compare(f"Lookup, 2^{size} x {BITS} bits", count(LOOKUP, random_table(size)), others)


def limits(full: bool) -> None:
    for size in (10, 14) if full else (10,):
        for load, both in peers.qualtran_lookups(2**size, BITS):
            ours = count(LOOKUP, random_table(size), "--max-qubits", str(both.qubits))
            others = {"Qualtran, load and unload": both, "Qualtran, load alone": load}
            compare(f"Lookup, 2^{size}, in {both.qubits} qubits", ours, others)


def states(full: bool) -> None:
    for size in (8, 10, 12) if full else (10,):
        vector = np.random.default_rng(size).normal(size=2**size)
        vector /= np.linalg.norm(vector)
        others = {
            "Qualtran, no catalyst": peers.qualtran_state(vector, ERROR),
            "PennyLane, no signs": peers.pennylane_state(vector, ERROR),
            "Qiskit": peers.qiskit_state(vector, ERROR),
        }
        compare(f"State, 2^{size} amplitudes", count(ENCODE, vector), others)


def matrices(full: bool) -> None:
    """One query, so qlathe's phase gradient is left out, as the peer's is."""
    for size in (16, 64, 256, 1024) if full else (16, 64):
        matrix = np.random.default_rng(size).normal(size=(size, size))
        matrix /= np.linalg.norm(matrix, 2)
        ours = count(ENCODE, matrix)
        query = next(f for f in ours.circuit["functions"] if f["name"] == "data_0")
        ours.circuit.update(t=query["t"], clifford=query["clifford"])
        others = {
            "Qualtran, SparseMatrix": peers.qualtran_matrix(matrix, ERROR),
            "Qualtran's parts, assembled": peers.qualtran_assembled_matrix(matrix, ERROR),
        }
        compare(f"Matrix, {size} x {size}", ours, others)


def depth(full: bool) -> None:
    print(f"\n{'--optimize depth':<34}{'T depth':>8}{'T':>12}{'qubits':>8}")
    for method in ("parallel", "bucket_brigade") if full else ("parallel",):
        for size in (8, 12, 16):
            program = LOOKUP.replace("), error", f', method = "{method}"), error')
            ours = count(program, random_table(size), "--optimize", "depth").circuit
            title = f"{method}, 2^{size}"
            print(f"  {title:<32}{ours['t_depth']:>8}{ours['t']:>12,}{ours['qubits']:>8}")


def speed(full: bool) -> None:
    """Unary iteration for both. qlathe's time is that of the whole command."""
    program = LOOKUP.replace("), error", ', method = "unary"), error')
    ours = count(program, random_table(16))
    rate = (ours.circuit["t"] + ours.circuit["clifford"]) / ours.seconds
    theirs = peers.qualtran_gates_a_second(random_table(9 if full else 7), BITS)
    print(
        f"\nGates a second: qlathe {rate:,.0f}, Qualtran {theirs:,.0f}; {rate / theirs:,.0f} times"
    )


PARTS: dict[str, Callable[[bool], None]] = {
    part.__name__: part for part in (lookups, limits, states, matrices, depth, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for name in arguments.only:
        PARTS[name](arguments.full)


if __name__ == "__main__":
    main()
