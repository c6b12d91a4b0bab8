"""Qubit-seconds of the routed layout beside the QDK's estimator, and what each assumption gains.

Both get qubit_gate_ns_e3 and a failure budget of 0.01. The QDK gets the cheapest point of its
frontier, with each AND as one CCZ or as four T gates, on the circuit that was laid out or on the
one with the fewest T gates, whichever is cheapest. --full also takes away one assumption at a time.
Usage: surface_code.py [--full] [FILE...]
"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import SHARED, qlathe, timed

PROGRAMS = SHARED / "programs"
CIRCUITS = SHARED / "corpus" / "qasm2" / "qasmbench" / "large"
CASES = [PROGRAMS / f"{name}.qla" for name in ("gpr", "solve", "eigenvalue", "laplacian")] + [
    CIRCUITS / f"{name}.qasm" for name in ("adder_n118", "multiplier_n45", "qft_n63")
]
LOOKUP = PROGRAMS / "lookup.qla"
INSTANT_REACTION = {
    "qlathe_hardware": 1,
    "error_rate": 1e-3,
    "injection_error_rate": 1e-3,
    "round_seconds": 400e-9,
    "reaction_seconds": 0,
    "threshold": 0.01,
    "prefactor": 0.03,
    "cultivation": [
        {"error": error, "qubit_rounds": volume}
        for error, volume in ((1e-6, 15e3), (1e-7, 23e3), (1e-8, 32e3), (2e-9, 56e3))
    ],
}


def estimate(path: Path, *flags: str) -> Any:
    return qlathe("estimate", path, "--json", "--threads=1", *flags).json()


def qdk_qubit_seconds(counts: dict[str, int], estimate_type: str) -> float:
    from qdk.estimator import LogicalCounts

    volumes = []
    for ccz in {counts["ccz"], 0}:
        result = LogicalCounts(
            {
                "numQubits": counts["qubits"],
                "tCount": counts["t"] + 4 * (counts["ccz"] - ccz),
                "cczCount": ccz,
                "measurementCount": counts["measurements"],
            }
        ).estimate({"errorBudget": 0.01, "estimateType": estimate_type})
        for point in result["frontierEntries"] if estimate_type == "frontier" else [result]:
            physical = point["physicalCounts"]
            volumes.append(physical["physicalQubits"] * physical["runtime"] * 1e-9)
    return float(min(volumes))


def compare(path: Path, variants: dict[str, list[str]]) -> list[float]:
    """Prints one row, and returns the QDK's qubit-seconds over ours under each assumption."""
    ours, cpu = timed(lambda: estimate(path))
    theirs = min(
        qdk_qubit_seconds(circuit["logical_counts"], estimate_type)
        for circuit in (ours, estimate(path, "--model", "qdk"))
        for estimate_type in ("singlePoint", "frontier")
    )
    results = [ours] + [estimate(path, *flags) for flags in variants.values()]
    gains = [theirs / result["qubit_seconds"] for result in results]
    print(
        f"{path.stem:16}{ours['physical_qubits']:10,}{ours['seconds']:11.4g}"
        f"{ours['code_distance']:4}{cpu:7.1f}{ours['qubit_seconds']:11.3g}{theirs:11.3g}"
        + "".join(f"{gain:11.2f}" for gain in gains),
        flush=True,
    )
    return gains


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:] if name != "--full"]
    with tempfile.TemporaryDirectory() as folder:
        instant = Path(folder) / "instant.json"
        instant.write_text(json.dumps(INSTANT_REACTION))
        variants = {
            "distilled": ["--no-cultivation"],
            "no store": ["--no-store"],
            "by T count": ["--optimize", "count"],
            "no delay": ["--hardware", str(instant)],
        }
        if "--full" not in sys.argv:
            variants.clear()
        print(
            f"{'':16}{'qubits':>10}{'seconds':>11}{'d':>4}{'CPU s':>7}"
            + "".join(f"{name:>11}" for name in ("qubit-s", "QDK", "gain", *variants))
        )
        rows = [compare(path, variants) for path in paths or CASES]
        means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
        print(f"{f'geometric mean of {len(rows)}':70}" + "".join(f"{m:11.2f}" for m in means))
        if not paths:
            compare(LOOKUP, variants)
            draw = random.Random(0)
            table = Path(folder) / "table.csv"
            table.write_text("\n".join(str(draw.getrandbits(16)) for _ in range(2**16)))
            large = Path(folder) / "lookup_65536.qla"
            large.write_text(
                'output table = circuit(lookup(read("table.csv"), bits = 16), error = 0)'
            )
            compare(large, variants)


if __name__ == "__main__":
    main()
