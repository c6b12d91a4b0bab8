"""How the three tensor algorithms scale, and the count for planted 4XOR on 100 variables."""

import argparse
import re
from functools import partial

import numpy as np
from common import ROOT, qlathe, table_head

# Order, method, sizes n and numbers of bosons. Each stops where its overlap or its width does.
GRIDS = [
    (2, "random", (64, 256), (2, 3)),
    (2, "amplified", (64, 256), (2, 6)),
    (2, "guided", (128, 512), (4, 12)),
    (4, "random", (8, 16), (4, 6)),
    (4, "amplified", (8, 16), (4, 12)),
    (4, "guided", (16, 32), (8, 24)),
]
SURVEY = {"random": 1, "amplified": 1 / 2, "guided": 1 / 4}
KXOR = {"n": 100, "size": 16, "count": 460517, "advantage": 0.25}


def count(example: str, *flags: str, **settings: float | str) -> dict[str, float]:
    done = qlathe("count", ROOT / "examples" / example, "--json", *flags, **settings)
    (circuit,) = done.json()["circuits"]
    runs = float(circuit["repetitions"])
    figures = {key: runs * float(circuit[key]) for key in ("t", "t_depth", "clifford")}
    filters = [
        f for f in circuit["functions"] if re.fullmatch(r"apply_0(_ctrl)?(_adj)?", f["name"])
    ]
    figures["filters"] = runs * sum(float(f["calls"]) for f in filters)
    return figures | {"qubits": circuit["qubits"]}


def scaling(orders: set[int]) -> None:
    """A cost of poly(n) n^(a bosons) has an exponent in n that rises by a for each boson."""
    print(
        table_head(
            "Order",
            "Method",
            "n",
            "Bosons",
            "Most T",
            "a, by T",
            "a, by runs of the filter",
            "Survey",
        )
    )
    for order, method, sizes, bosons in (grid for grid in GRIDS if grid[0] in orders):
        cost = partial(count, "tensor_pca_scaling.qla", order=order, method=method)
        corners = [cost(n=n, bosons=each) for n in sizes for each in bosons]
        span = np.log(sizes[1] / sizes[0]) * (bosons[1] - bosons[0])
        by_t, by_filters = (
            np.log([corner[key] for corner in corners]) @ [1, -1, -1, 1] / span
            for key in ("t", "filters")
        )
        print(
            f"| {order} | {method} | {sizes[0]}, {sizes[1]} | {bosons[0]}, {bosons[1]} "
            f"| {corners[-1]['t']:.1e} | {by_t:.2f} | {by_filters:.2f} | {SURVEY[method]} |",
            flush=True,
        )


def kxor(limits: list[list[str]]) -> None:
    print("\n| Flags | Qubits | T gates | T depth | Cliffords |\n| --- | --- | --- | --- | --- |")
    for flags in limits:
        total = count("tensor_pca_kxor.qla", "--output", "planted", *flags, **KXOR)
        gates = " | ".join(f"{total[key]:.1e}" for key in ("t", "t_depth", "clifford"))
        print(f"| {' '.join(flags)} | {total['qubits']:,.0f} | {gates} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add order 4, and 900 qubits")
    full = parser.parse_args().full
    scaling({2, 4} if full else {2})
    kxor([[], ["--max-qubits", "900"]] if full else [[]])


if __name__ == "__main__":
    main()
