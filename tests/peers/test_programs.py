"""Whole programs through the command line, against scikit-learn, NumPy and Aer."""

import json

import numpy as np
import pytest
from qiskit import qasm3
from qiskit_aer import AerSimulator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

COLUMNS = ["bill_length_mm", "flipper_length_mm", "body_mass_g"]


def settings(**values):
    return [word for name, value in values.items() for word in ("--set", f"{name}={value}")]


def regression(path, rows=16, test_row=200, noise=0.5):
    records = np.genfromtxt(path, delimiter=",", names=True, usecols=COLUMNS)
    table = np.array(records.tolist())
    table = table[~np.isnan(table).any(axis=1)]
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    step = (len(table) - 1) // rows
    train = table[: rows * step : step]
    model = GaussianProcessRegressor(RBF(1.0), alpha=noise**2, optimizer=None)
    mean, deviation = model.fit(train[:, :2], train[:, 2]).predict(
        table[test_row : test_row + 1, :2], return_std=True
    )
    return {"mean": mean[0], "variance": deviation[0] ** 2}


@pytest.mark.parametrize(
    "values", [{}, {"rows": 5, "noise": 0.3}, {"rows": 23, "test_row": 7}, {"rows": 1}]
)
def test_regression_agrees_with_scikit_learn(qlathe, examples, values):
    wanted = regression(examples / "data" / "penguins.csv", **values)
    misses = 0
    for seed in range(4):
        run = qlathe.json("run", examples / "gpr.qla", "--seed", seed, *settings(**values))
        for name, output in run["outputs"].items():
            assert output["reference"] == pytest.approx(wanted[name], abs=1e-9)
            assert output["value"] != output["reference"]
            misses += abs(output["value"] - wanted[name]) > 0.05
    assert misses <= 1


def test_regression_reads_another_file(qlathe, examples, tmp_path):
    points = np.random.default_rng(1).normal(size=(40, 2))
    table = np.column_stack([np.sin(points[:, 0]) + points[:, 1], points[:, ::-1]])
    path = tmp_path / "other.csv"
    np.savetxt(path, table, delimiter=",", header=",".join(COLUMNS[::-1]), comments="")
    run = qlathe.json("run", examples / "gpr.qla", *settings(data=path, rows=11, test_row=4))
    for name, wanted in regression(path, rows=11, test_row=4).items():
        assert run["outputs"][name]["value"] == pytest.approx(wanted, abs=0.05)


def test_threads_change_no_byte(qlathe, examples):
    for command in (["run", "--json"], ["compile", "--output", "mean"]):
        one, two = (qlathe(*command, examples / "gpr.qla", "--threads", n) for n in (1, 2))
        assert one == two


def test_counts_by_pass_end_at_the_total(qlathe, examples):
    report = qlathe.json("count", examples / "gpr.qla", "--per-pass")
    assert [circuit["name"] for circuit in report["circuits"]] == ["mean", "variance"]
    for circuit in report["circuits"]:
        last = circuit["passes"][-1]
        assert (last["t"], last["qubits"]) == (circuit["t"], circuit["qubits"])
        assert "pending" not in last
        assert sum(entry["error"] for entry in circuit["ledger"]) == pytest.approx(0.05)
    assert report["total"]["t"] == sum(circuit["t"] for circuit in report["circuits"])
    assert report["circuits"][0]["t"] <= 1e10


def test_counts_beyond_64_bits_stay_exact(qlathe, tmp_path):
    loop = "for int {} in [1:1000000007] "
    loops = "".join(loop.format(name) + "{ " for name in "ijk")
    text = f'OPENQASM 3; include "stdgates.inc"; qubit q; {loops} t q; h q; }} }} }}'
    (tmp_path / "loops.qasm").write_text(text)
    assert qlathe.json("count", tmp_path / "loops.qasm")["total"]["t"] == 1000000007**3


def test_passes_run_one_by_one_give_the_same_circuit(qlathe, examples, tmp_path):
    program = examples / "block.qla"
    (tmp_path / "planned.ir").write_text(qlathe("opt", program, "--passes", "algebra,plan"))
    assert qlathe("compile", tmp_path / "planned.ir") == qlathe("compile", program)


def exported(qlathe, program, *flags):
    circuit = qasm3.loads(qlathe("compile", program, "--flat", *flags))
    return circuit, qlathe.json("count", program, *flags)["circuits"][0]


def tally(circuit):
    counts = dict.fromkeys(["t", "clifford", "measurements", "resets"], 0)
    for instruction in circuit.data:
        name = instruction.operation.name
        if name == "if_else":
            for key, count in tally(instruction.operation.blocks[0]).items():
                counts[key] += count
        elif name in ("h", "s", "sdg", "x", "y", "z", "cx", "cz", "swap"):
            counts["clifford"] += 1
        else:
            counts[{"t": "t", "tdg": "t", "measure": "measurements", "reset": "resets"}[name]] += 1
    return counts


@pytest.mark.parametrize(("name", "shape"), [("prepare.qla", (21, 1)), ("block.qla", (3, 4))])
def test_qiskit_counts_what_we_count(qlathe, examples, tmp_path, name, shape):
    np.savetxt(tmp_path / "data.csv", np.random.default_rng(2).normal(size=shape), delimiter=",")
    values = settings(data=tmp_path / "data.csv", error=0.05)
    circuit, ours = exported(qlathe, examples / name, *values)
    theirs = tally(circuit)
    assert theirs == {key: ours[key] for key in theirs}
    assert circuit.num_qubits == ours["qubits"]


def aer_column(circuit, column, rows):
    """Amplitudes with every qubit outside `sys` at 0."""
    system = next(register for register in circuit.qregs if register.name == "sys")
    assert [circuit.find_bit(qubit).index for qubit in system] == list(range(len(system)))
    run = circuit.copy_empty_like()
    run.global_phase = 0
    for bit, qubit in enumerate(system):
        if column >> bit & 1:
            run.x(qubit)
    run.compose(circuit, inplace=True)
    run.save_matrix_product_state()
    result = AerSimulator(method="matrix_product_state").run(run, shots=1, seed_simulator=column)
    tensors, weights = result.result().data()["matrix_product_state"]
    amplitudes = []
    for row in range(rows):
        value = np.ones((1, 1))
        for qubit, tensor in enumerate(tensors):
            value = value @ tensor[row >> qubit & 1]
            value = value * weights[qubit] if qubit < len(weights) else value
        amplitudes.append(value.item())
    return np.exp(1j * circuit.global_phase) * np.array(amplitudes)


@pytest.mark.parametrize(
    ("name", "data", "error"),
    [
        ("prepare.qla", [[0.1], [-0.7], [0.5], [0.3], [-0.4]], 0.03),
        ("block.qla", [[0.2, -0.6], [0.7, 0.3]], 0.03),
    ],
)
def test_aer_finds_the_data_in_the_circuit(qlathe, examples, tmp_path, name, data, error):
    data = np.array(data)
    np.savetxt(tmp_path / "data.csv", data, delimiter=",")
    values = settings(data=tmp_path / "data.csv", error=error)
    circuit, ours = exported(qlathe, examples / name, *values)
    block = np.array([aer_column(circuit, j, len(data)) for j in range(data.shape[1])]).T
    assert np.linalg.norm(ours["alpha"] * block - data, 2) <= error


BAD_PROGRAMS = [
    ('output a = circuit(encode(read("absent.csv")), error = 0.1)', "absent.csv"),
    ('output a = circuit(encode(read("t.csv", columns = ["z"])), error = 0.1)', "'z'"),
    ("output a = circuit(encode([1, 2]) @ encode([1, 2]), error = 0.1)", "mismatched shapes"),
    ('output a = circuit(encode(read("t.csv")), error = 0.1)', "NaN"),
    ("output a = circuit(encode([0, 0]), error = 0.1)", "zero vector"),
    ("output a = circuit(inverse(encode([[1, 0], [0, 0.1]]), 0.5), error = 0.1)", "is false"),
    ("output a = circuit(encode([1, 2]), error = 0)", "cannot be met"),
]


@pytest.mark.parametrize(("program", "cause"), BAD_PROGRAMS)
def test_bad_input_names_its_cause_and_writes_nothing(qlathe, tmp_path, program, cause):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n3,NA\n")
    (tmp_path / "p.qla").write_text("output fine = circuit(identity(2), error = 0)\n" + program)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "fine.qasm").write_text("earlier")
    result = qlathe.attempt("compile", tmp_path / "p.qla", "-o", tmp_path / "out")
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "help:" in result.stderr
    assert {file.name: file.read_text() for file in (tmp_path / "out").iterdir()} == {
        "fine.qasm": "earlier"
    }


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set", "rowz=3"], "rowz"),
        (["--set", "rows"], "NAME=VALUE"),
        (["--output", "maen"], "maen"),
        (["--after", "nothing"], "the passes are"),
        (["--max-qubits", "-1"], "whole number"),
        (["--max-qubits", "20"], "smallest workable limit"),
        (["--frobnicate"], "frobnicate"),
    ],
)
def test_bad_flags_are_named(qlathe, examples, flags, cause):
    result = qlathe.attempt("count", examples / "gpr.qla", *flags)
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_program_too_large_to_simulate_says_so(qlathe, examples):
    run = qlathe.json("run", examples / "gpr.qla", "--output", "mean", *settings(noise=0.006))
    wanted = regression(examples / "data" / "penguins.csv", noise=0.006)["mean"]
    assert run["outputs"]["mean"]["value"] is None
    assert run["outputs"]["mean"]["reference"] == pytest.approx(wanted, rel=1e-6)
    assert any("not simulated" in note for note in run["notes"])


def test_the_shared_regression_runs_unchanged(qlathe, shared):
    expected = json.loads((shared / "programs" / "expected.json").read_text())["gpr"]
    run = qlathe.json("run", shared / "programs" / "gpr.qla")
    for name, output in run["outputs"].items():
        assert output["value"] == pytest.approx(expected[name], abs=0.05)


def test_verify_checks_each_pass_of_a_program_and_of_a_circuit(qlathe, examples, tmp_path):
    text = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; ccx q[0], q[1], q[2]; rx(0.3) q[0];'
    (tmp_path / "small.qasm").write_text(text)
    for path in (examples / "block.qla", tmp_path / "small.qasm"):
        checks = qlathe.json("verify", path)["checks"]
        assert "clifford_t" in [check["stage"] for check in checks]
        assert 0 < checks[-1]["measured"] <= checks[-1]["budget"]


def test_verify_notices_a_t_gate_dropped_from_a_file(qlathe, examples, tmp_path):
    program, circuit = examples / "gpr.qla", tmp_path / "mean.qasm"
    qlathe("compile", program, "--output", "mean", "-o", circuit)
    assert qlathe.json("verify", program, circuit)["passed"]
    head, tail = circuit.read_text().split("def logical_and(")
    circuit.write_text(head + "def logical_and(" + tail.replace("  t target[0];\n", "", 1))
    assert qlathe.attempt("verify", program, circuit).returncode == 1


def test_run_refuses_a_broken_phase_gradient(qlathe, examples, tmp_path):
    circuit = tmp_path / "mean.qasm"
    qlathe("compile", examples / "gpr.qla", "--output", "mean", "-o", circuit)
    head, tail = circuit.read_text().split("def prepare_gradient(")
    circuit.write_text(head + "def prepare_gradient(" + tail.replace("  h target[0];\n", "", 1))
    result = qlathe.attempt("run", circuit)
    assert (result.returncode, result.stdout) == (1, "")
    assert "phase gradient is off" in result.stderr


READOUT = "estimate(adjoint(basis(0, 2)) @ ry(0.7) @ basis(0, 2), within = 0.05)"


def test_numbers_that_are_not_finite_are_printed(qlathe, program):
    printed = qlathe("run", program(f"output a = nan\noutput b = [{READOUT}, nan, inf]"))
    assert printed.startswith("a = nan\nb = [0.9") and ", nan, inf]" in printed


@pytest.mark.parametrize("text", ["\x01-", "\x0112", '{"bytes": [49]}'])
def test_any_string_stays_text_in_json(qlathe, program, text):
    path = program('param s = ""\noutput t = s')
    assert qlathe.json("run", path, "--set", f"s={text}")["outputs"]["t"]["value"] == text


def test_circuits_have_distinct_names(qlathe, program):
    path = program(f"output a = {READOUT}**2\noutput a_readout = {READOUT}")
    assert len({circuit["name"] for circuit in qlathe.json("count", path)["circuits"]}) == 2
