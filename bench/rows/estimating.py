import math
from typing import Any

from rows import Peer, Trial, Workshop, job, request
from rows.inputs import adders, regression, size_of


def same_machine(ours: Any, theirs: Any) -> bool:
    machine = theirs["physicalCounts"]
    same_time = math.isclose(ours["seconds"], machine["runtime"] * 1e-9)
    return same_time and ours["physical_qubits"] == machine["physicalQubits"]


def meets_budget(ours: Any) -> bool:
    return bool(0 < ours["failure_probability"] <= 0.01)


@job("`estimate`", "Formula, from counts", 6, 12)
def from_counts(shop: Workshop, digits: int) -> Trial:
    """The QDK's model, beside the QDK. Physical qubits and time must be equal."""
    from qdk.estimator import LogicalCounts

    qubits, t = shop.draws.randrange(50, 500), shop.draws.randrange(10**digits, 10 ** (digits + 1))
    counts = LogicalCounts({"numQubits": qubits, "tCount": t})
    peer = Peer("QDK", [lambda: counts.estimate({"errorBudget": 0.01})], same_machine)
    ours = request("estimate", counts=f"qubits={qubits},t={t}")
    return Trial(f"{t:.1e} T on {qubits} qubits".replace("e+0", "e").replace("+", ""), ours, [peer])


@job("`estimate`", "Formula, from a circuit", 2, 60)
def from_circuit(shop: Workshop, count: int) -> Trial:
    """The same, for an OpenQASM file of adders as it stands."""
    from qdk.openqasm import estimate

    text = adders(shop, count, 16)
    peer = Peer("QDK", [lambda: estimate(text, {"errorBudget": 0.01})], same_machine)
    ours = request("estimate", shop.write("in.qasm", text), model="qdk", level=0)
    return Trial(size_of(text), ours, [peer])


@job("`estimate`", "Routed circuit", 2, 60)
def route_circuit(shop: Workshop, count: int) -> Trial:
    """Searches constructions, floor plans and factories, and routes and checks every operation.
    No peer does that; [wisq](surface-code.md#figures) routes on one given floor."""
    text = adders(shop, count, 16)
    ours = request("estimate", shop.write("in.qasm", text))
    return Trial(size_of(text), ours, is_right=meets_budget)


@job("`estimate`", "Routed regression", 4, 32)
def route_program(shop: Workshop, rows: int) -> Trial:
    """The same, for a whole algorithm."""
    ours = request("estimate", regression(shop, rows)[0])
    return Trial(f"{rows} rows", ours, is_right=meets_budget)


@job("`sweep`", "Failure budgets", 4, 200)
def sweep_budgets(shop: Workshop, points: int) -> Trial:
    """The QDK's model of one small circuit, beside one batch of the QDK's. The machines must be
    equal at every point."""
    from qdk.openqasm import estimate

    text = adders(shop, 2, 16)
    budgets = [10 ** shop.draws.uniform(-4, -1) for _ in range(points)]
    peer = Peer(
        "QDK",
        [lambda: estimate(text, [{"errorBudget": budget} for budget in budgets])],
        lambda ours, theirs: all(same_machine(ours["points"][i], theirs[i]) for i in range(points)),
    )
    path = shop.write("in.qasm", text)
    ours = request("sweep", path, over={"failure": budgets}, model="qdk", level=0)
    return Trial(f"{points} points", ours, [peer])


@job("`sweep`", "Sizes of a program", 4, 64)
def sweep_sizes(shop: Workshop, points: int) -> Trial:
    """Counts the loading of ever longer vectors. No peer does that."""
    text = 'param n = 2\noutput u = circuit(encode(read("v.npy")[0:n]), 1e-3)'
    program = shop.program(text, v=shop.normal(16 * points))
    return Trial(
        f"{points} points",
        request("sweep", program, over={"n": range(16, 16 * points + 1, 16)}),
        is_right=lambda ours: sum(point["t"] > 0 for point in ours["points"]) == points,
    )


@job("`report`", "Regression", 4, 32)
def report(shop: Workshop, rows: int) -> Trial:
    """Counts, simulates and lays out, and writes the page. No peer does that. No part may be left
    out."""
    ours = request("report", regression(shop, rows)[0], to=shop.folder / "page.html")
    return Trial(f"{rows} rows", ours, is_right=lambda printed: not printed["notes"])
