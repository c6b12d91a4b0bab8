"""Compares qlathe's QSVT phase solver with nlft-qsp on the inverse polynomial.

    scripts/build bench_phases && python bench/phases.py

Both get the same Chebyshev series, tolerance and one thread. nlft-qsp runs the two steps of its
default solver, called directly so that it can be given the tolerance. Errors come from multiplying
the 2 x 2 matrices out in extended precision.
"""

import argparse
import os
import time
from dataclasses import dataclass
from importlib.metadata import version
from typing import TypeAlias

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from common import BUILT, execute
from nlft_qsp import ChebyshevTExpansion, Polynomial  # type: ignore[import-untyped]
from nlft_qsp.solvers import nlfft, weiss  # type: ignore[import-untyped]
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.floating]

GAP_TIMES_DEGREE = 10  # The polynomial then has a relative error of about 5e-5.


@dataclass
class Solution:
    """Phases in qlathe's convention, and the seconds taken to find them."""

    phases: Reals
    wall: float
    cpu: float


def solve_with_qlathe(degree: int, tolerance: float, threads: int) -> tuple[Reals, Solution]:
    """Returns the series as well as its phases."""
    output = execute(
        BUILT / "bench_phases", degree, GAP_TIMES_DEGREE / degree, tolerance, threads
    ).text
    (wall, cpu), series, phases = (np.array(line.split(), float) for line in output.splitlines())
    return series, Solution(phases, wall, cpu)


def solve_with_peer(series: Reals, tolerance: float) -> Solution:
    laurent = ChebyshevTExpansion(list(series)).to_laurent()
    target = Polynomial(1j * np.array(laurent.coeffs[::2]), 0)
    wall, cpu = time.perf_counter(), time.process_time()
    sequence = nlfft.inlft(weiss.complete(target, tolerance), target)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    angles = np.arctan(np.imag(sequence.coeffs).astype(np.longdouble))
    quarter_turn = np.arccos(np.longdouble(0))
    last = angles[0] + angles[-1] + (len(angles) + 1) % 4 * quarter_turn
    return Solution(np.append(angles[1:-1] - quarter_turn, last), wall, cpu)


def largest_error(series: Reals, phases: Reals) -> float:
    """At points across [0, 1], and closely around the gap, where the polynomial peaks."""
    gap = GAP_TIMES_DEGREE / len(phases)
    x: Reals = np.append(np.linspace(0, 1, 16), np.linspace(0.1, 1.6, 16) * gap).astype(
        np.longdouble
    )
    s = np.sqrt((1 - x) * (1 + x))
    top, bottom = np.ones_like(x, np.clongdouble), np.zeros_like(x, np.clongdouble)
    for turn in np.exp(1j * phases.astype(np.longdouble)):
        top, bottom = (x * top + s * bottom) * turn, (s * top - x * bottom) / turn
    orders = np.arange(len(series))
    expected = [series @ np.cos(orders * angle) for angle in np.arccos(x)]
    return float(np.max(np.abs(top.real - expected)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--degrees", type=int, nargs="+", default=[1001, 10_001, 100_001, 1_000_001]
    )
    parser.add_argument("--peer-up-to", type=int, default=10_001, help="the peer's largest degree")
    parser.add_argument("--tolerance", type=float, default=1e-10)
    options = parser.parse_args()

    cores = os.cpu_count() or 1
    print(f"nlft-qsp {version('nlft-qsp')}, NumPy {np.__version__}, tolerance {options.tolerance}")
    print(f"| Degree | Wall s, {cores} threads | CPU s | Error | Peer CPU s | Peer error | Ratio |")
    print("| --- " * 7 + "|")
    for degree in options.degrees:
        series, ours = solve_with_qlathe(degree, options.tolerance, 1)
        _, threaded = solve_with_qlathe(degree, options.tolerance, cores)
        row = f"| {len(ours.phases)} | {threaded.wall:.3g} | {ours.cpu:.3g} "
        row += f"| {largest_error(series, ours.phases):.1e} "
        if degree <= options.peer_up_to:
            peer = solve_with_peer(series, options.tolerance)
            row += f"| {peer.cpu:.3g} | {largest_error(series, peer.phases):.1e} "
            row += f"| {peer.cpu / ours.cpu:.0f} |"
        else:
            row += "| not run | | |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
