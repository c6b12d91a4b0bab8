"""Toffoli counts of Betti numbers on the graphs of Berry et al., read from shuffled lists of edges.

A Toffoli is four T gates, and every T gate of the circuit is counted.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, metered, table_head
from numpy.typing import NDArray

PROGRAM = ROOT / "examples" / "topology_multipartite.qla"
PUBLISHED = {(25, 4): "1e8", (312, 32): "1e17"}


def multipartite(m: int, k: int, change: str) -> NDArray[np.bool_]:
    """The upper triangle, with 1% of the edges removed, or half as many removed as added."""
    rng = np.random.default_rng(1)
    part = rng.permutation(m * k) % k
    upper = np.triu(part[:, None] != part, 1)
    changed = int(upper.sum()) // 100
    added = changed // 2 if change == "0.5% removed, 0.5% added" else 0
    removed = 0 if change == "none" else changed - added
    inside = np.flatnonzero(np.triu(part[:, None] == part, 1))
    upper.flat[rng.choice(np.flatnonzero(upper), removed, replace=False)] = False
    upper.flat[rng.choice(inside, added, replace=False)] = True
    return upper


def write_edges(upper: NDArray[np.bool_], path: Path) -> None:
    names = np.array([f"{v}\n" for v in range(len(upper))], dtype=object)
    with path.open("w") as file:
        for u, row in enumerate(upper):
            file.write(f"{u} ".join(["", *names[row].tolist()]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add 9,984 vertices: 470 MB of edges")
    sizes = list(PUBLISHED)[: 2 if parser.parse_args().large else 1]
    print(
        table_head(
            "m, k", "Edges changed", "Toffolis", "Published", "Qubits", "`count`, CPU s", "MiB"
        )
    )
    for m, k in sizes:
        for change in ["none", "1% removed", "0.5% removed, 0.5% added"]:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "graph.edges"
                write_edges(multipartite(m, k, change), path)
                done, mebibytes = metered("count", PROGRAM, "--json", m=m, k=k, data=path)
            total = done.json()["total"]
            print(
                f"| {m}, {k} | {change} | {float(total['t_worst']) / 4:.2g} "
                f"| {PUBLISHED[m, k] if change == 'none' else ''} | {total['qubits']:,} "
                f"| {done.cpu:.2g} | {mebibytes:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
