import json
import random
import xml.etree.ElementTree as ET

import pytest
from qdk.estimator import LogicalCounts

HARDWARE = {
    "qlathe_hardware": 1,
    "error_rate": 1e-3,
    "injection_error_rate": 1e-3,
    "round_seconds": 1e-6,
    "reaction_seconds": 1e-5,
    "threshold": 0.01,
    "prefactor": 0.03,
    "cultivation": [],
}


def hardware_file(folder, **changes):
    path = folder / "hardware.json"
    path.write_text(json.dumps({k: v for k, v in (HARDWARE | changes).items() if v is not None}))
    return path


@pytest.mark.parametrize("preset", ["ns_e3", "ns_e4", "us_e3", "us_e4"])
@pytest.mark.parametrize(
    ("qubits", "t", "ccz", "measurements", "failure"),
    [
        (100, 10**6, 0, 0, 0.01),
        (100, 0, 10**8, 0, 0.01),
        (1000, 0, 10**9, 0, 0.01),
        (5, 3, 0, 0, 0.01),
        (10, 20, 0, 0, 0.01),
        (10, 0, 0, 20, 0.01),
        (122, 0, 52, 170, 0.01),
        (37, 12345, 678, 9000, 1e-4),
        (2500, 10**11, 10**12, 10**12, 0.3),
    ],
)
def test_qdk_model_is_the_qdk(qlathe, preset, qubits, t, ccz, measurements, failure):
    name = f"qubit_gate_{preset}"
    theirs = LogicalCounts(
        {"numQubits": qubits, "tCount": t, "cczCount": ccz, "measurementCount": measurements}
    ).estimate({"errorBudget": failure, "qubitParams": {"name": name}})
    counts = f"qubits={qubits},t={t},ccz={ccz},measurements={measurements}"
    ours = qlathe.json("estimate", "--counts", counts, "--hardware", name, "--failure", failure)
    assert ours["code_distance"] == theirs["logicalQubit"]["codeDistance"]
    assert ours["physical_qubits"] == theirs["physicalCounts"]["physicalQubits"]
    if ours["seconds"] * 1e9 < 2**63:  # The QDK holds nanoseconds in 64 bits.
        assert ours["seconds"] == pytest.approx(theirs["physicalCounts"]["runtime"] * 1e-9)


@pytest.mark.parametrize(
    ("rate", "setup", "distance", "qubits", "hours"),
    [
        (1e-4, "compact block", 13, 55_400, 4),
        (1e-4, "intermediate block", 13, 76_400, 2),
        (1e-4, "fast block", 13, 123_000, 22 / 60),
        (1e-3, "compact block", 27, 306_000, 7),
    ],
)
def test_litinski_model_gives_the_papers_examples(
    qlathe, tmp_path, rate, setup, distance, qubits, hours
):
    hardware = hardware_file(tmp_path, error_rate=rate, injection_error_rate=rate)
    result = qlathe.json(
        "estimate", "--model", "litinski", "--counts", "qubits=100,t=1e8", "--hardware", hardware
    )
    (machine,) = [m for m in result["frontier"] if m["floor_plan"] == setup]
    assert machine["code_distance"] == distance
    assert machine["physical_qubits"] == pytest.approx(qubits, rel=0.01)
    assert machine["seconds"] / 3600 == pytest.approx(hours, rel=0.02)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"error_rate": 0.02}, "not below the threshold 0.01"),
        ({"error_rate": 0.009}, "no code distance up to 49"),
        ({"round_seconds": None}, "missing key 'round_seconds'"),
        ({"round_time": 1}, "unknown key 'round_time'"),
        ({"round_seconds": "1us"}, "'round_seconds' cannot be"),
        ({"qlathe_hardware": 2}, "version"),
        ({"cultivation": [{"error": 1e-6}]}, "missing key 'qubit_rounds'"),
    ],
)
def test_bad_hardware_is_named(qlathe, examples, tmp_path, changes, message):
    path = hardware_file(tmp_path, **changes)
    result = qlathe.attempt("estimate", examples / "prepare.qla", "--hardware", path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "either a FILE or --counts"),
        ("--counts t=5", "no qubits"),
        ("--counts qubits=5,t=-1", "whole number"),
        ("--counts qubits=5,toffoli=1", "'toffoli' is unknown"),
        ("--counts qubits=5,t=1 --failure 1", "--failure cannot be"),
        ("--counts qubits=5,t=1 --model routed", "no gates to route"),
        ("--counts qubits=5,t=1 --hardware ns_e3", "qubit_gate_ns_e3"),
        ("--counts qubits=100,t=1e6 --max-physical-qubits 1000", "400060"),
    ],
)
def test_bad_flags_are_named(qlathe, flags, message):
    result = qlathe.attempt("estimate", *flags.split())
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_limits_choose_along_the_frontier(qlathe, examples):
    program = examples / "prepare.qla"
    frontier = qlathe.json("estimate", program, "--failure", 1e-4, "--optimize=count")["frontier"]
    assert len(frontier) > 1
    assert all(machine["failure_probability"] <= 1e-4 for machine in frontier)
    for flag, key, machine in [
        ("--max-physical-qubits", "physical_qubits", frontier[0]),
        ("--max-seconds", "seconds", frontier[-1]),
    ]:
        command = ("estimate", program, "--failure", 1e-4, "--optimize=count", flag)
        assert qlathe.json(*command, machine[key])["steps"] == machine["steps"]
        refused = qlathe.attempt(*command, machine[key] * 0.99)
        assert refused.returncode == 2
        assert f"{machine['physical_qubits']} physical qubits" in refused.stderr


def test_schedule_adds_up_to_the_estimate(qlathe, examples, tmp_path):
    job = (examples / "gpr.qla", "--set", "rows=4")
    files = ("--schedule", tmp_path / "s.json", "--picture", tmp_path / "p.svg")
    result = qlathe.json("estimate", *job, *files)
    schedule = json.loads((tmp_path / "s.json").read_text())

    def total(circuit, measure):
        blocks = []
        stretches = [measure(stretch) for stretch in circuit["stretches"]]
        for parts in circuit["blocks"]:
            sizes = [blocks[p["block"]] if "block" in p else stretches[p["stretch"]] for p in parts]
            blocks.append(sum(p["times"] * size for p, size in zip(parts, sizes, strict=True)))
        return blocks[-1] * circuit["repetitions"]

    def t_gates(stretch):
        costs = {"t": 1, "and": 4, "toffoli": 4}
        return sum(costs.get(op["kind"], 0) for op in stretch["operations"])

    circuits = schedule["circuits"]
    steps = schedule["warm_up_steps"] + sum(total(c, lambda s: s["steps"]) for c in circuits)
    assert result["steps"] == steps
    step_seconds = result["seconds"] / steps * (1 + 1e-12)
    assert step_seconds >= result["code_distance"] * 400e-9
    assert step_seconds == pytest.approx(schedule["step_rounds"] * 400e-9)
    assert schedule["reaction_rounds"] == 25
    counted = qlathe.json("count", *job, "--hardware", "qubit_gate_ns_e3")
    assert sum(total(c, t_gates) for c in circuits) == counted["total"]["t_worst"]
    tiles = sum(len(row.replace(" ", "")) for row in schedule["floor"])
    factories = sum(f["copies"] * f["physical_qubits_each"] for f in result["factories"])
    store = result.get("store", {"physical_qubits": 0})["physical_qubits"]
    assert result["physical_qubits"] == tiles * 2 * result["code_distance"] ** 2 + factories + store
    titles = [node.text for node in ET.parse(tmp_path / "p.svg").findall(".//{*}title")]
    assert titles.count("patch") == sum(len(c["placement"]) for c in circuits)


def test_verify_checks_the_layout(qlathe, examples):
    result = qlathe.json("verify", examples / "block.qla", "--hardware", "qubit_gate_ns_e4")
    assert result["passed"]
    assert "layout" in [check["stage"] for check in result["checks"]]


def random_circuit(seed):
    draw = random.Random(seed)
    size = draw.randint(3, 7)
    widths = {"cx": 2, "cz": 2, "swap": 2, "ccx": 3}
    names = ["cx"] * 6 + ["cz", "cz", "swap", "ccx", "h", "h", "s", "sdg", "t", "tdg", "x", "y"]

    def gate(name=None):
        name = name or draw.choice(names)
        qubits = draw.sample(range(size), widths.get(name, 1))
        return f"{name} {', '.join(f'q[{q}]' for q in qubits)};"

    lines = [f'OPENQASM 3; include "stdgates.inc"; qubit[{size}] q; bit[3] c;']
    for bit in range(3):
        lines += [gate() for _ in range(10)]
        lines.append(f"c[{bit}] = measure q[{draw.randrange(size)}];")
        lines += [gate("reset")] * (draw.random() < 0.3)
        for _ in range(draw.randint(0, 3)):
            body = [gate(draw.choice([None, "cz"])) for _ in range(draw.randint(1, 4))]
            lines.append(f"if (c[{draw.randint(0, bit)}]) {{ {' '.join(body)} }}")
    return "\n".join(lines + [gate() for _ in range(6)])


def stages(qlathe, *arguments):
    result = qlathe.json("verify", *arguments, "--hardware", "qubit_gate_ns_e3")
    return [check["stage"] for check in result["checks"]]


@pytest.mark.parametrize("seed", range(6))
def test_merges_do_what_the_gates_do(qlathe, tmp_path, seed):
    path = tmp_path / "random.qasm"
    path.write_text(random_circuit(seed))
    assert stages(qlathe, path, "-O0")[-2:] == ["layout", "replay"]


def test_merges_of_a_lookup_are_replayed(qlathe, program):
    table = random.Random(1).choices(range(8), k=16)
    path = program("output table = circuit(lookup(words, bits = 3), error = 0)", words=table)
    assert stages(qlathe, path)[-2:] == ["layout", "replay"]


def test_a_lookup_with_more_t_gates_wins_if_its_layout_is_cheaper(qlathe, program):
    table = random.Random(2).choices(range(2**16), k=4096)
    path = program("output table = circuit(lookup(words, bits = 16), error = 0)", words=table)
    by_count = qlathe.json("estimate", path, "--optimize", "count")
    by_volume = qlathe.json("estimate", path)
    assert by_volume["logical_counts"]["ccz"] > by_count["logical_counts"]["ccz"]
    assert by_volume["qubit_seconds"] < by_count["qubit_seconds"]
    counted = qlathe.json("count", path, "--hardware", "qubit_gate_ns_e3")["total"]
    assert counted["t"] == 4 * by_volume["logical_counts"]["ccz"]


def test_idle_qubits_are_stored(qlathe, tmp_path):
    path = tmp_path / "idle.qasm"
    path.write_text(
        """OPENQASM 3; include "stdgates.inc"; qubit[3] busy; qubit[200] idle;
        h idle; cx idle[0], busy[0];
        for int i in [1:100000000] { ccx busy[0], busy[1], busy[2]; h busy[0]; t busy[0]; }
        cx busy[1], idle;"""
    )
    stored = qlathe.json("estimate", path)
    assert stored["store"]["slots"] >= 200
    assert (
        stored["qubit_seconds"] < 0.6 * qlathe.json("estimate", path, "--no-store")["qubit_seconds"]
    )
