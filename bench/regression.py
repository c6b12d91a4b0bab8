"""Cost, speed and accuracy of the regression in examples/gpr.qla."""

import argparse
import tempfile

from common import ROOT, metered, qlathe, table_head

PROGRAM = ROOT / "examples" / "gpr.qla"


def print_sizes(sizes: list[tuple[int, float]]) -> None:
    print(table_head("Rows", "`within`", "T, mean", "Qubits", "`count`", "`compile`", "`run`"))
    for rows, within in sizes:
        flags = ["--set", f"rows={rows}", "--set", f"within={within}", "--json"]
        with tempfile.TemporaryDirectory() as folder:
            runs = [
                metered("count", PROGRAM, *flags),
                metered("compile", PROGRAM, *flags, "-o", folder),
                metered("run", PROGRAM, *flags),
            ]
        mean = runs[0][0].json()["circuits"][0]
        if runs[2][0].json()["outputs"]["mean"]["value"] is None:
            raise RuntimeError(f"{rows} rows were not simulated")
        times = " | ".join(f"{run.wall:.2f} s, {memory:.0f} MiB" for run, memory in runs)
        print(f"| {rows} | {within} | {mean['t']:.3g} | {mean['qubits']} | {times} |")


def print_accuracy(seeds: int) -> None:
    hits = {"mean": 0, "variance": 0}
    for seed in range(seeds):
        outputs = qlathe("run", PROGRAM, "--seed", seed, "--json").json()["outputs"]
        for name, output in outputs.items():
            hits[name] += abs(output["value"] - output["reference"]) <= output["within"]
    for name, count in hits.items():
        print(f"{name}: {count} of {seeds} seeds within the bound")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    print_sizes([(16, 0.05), (64, 0.05), (256, 0.05), (256, 0.002)])
    print_accuracy(parser.parse_args().seeds)
