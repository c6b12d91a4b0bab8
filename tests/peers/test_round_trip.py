"""A file that qlathe wrote stands for its source."""

import pytest

FLAGS = {"structured": [], "flat": ["--flat"], "qasm2": ["--emit", "qasm2"], "ir": ["--emit", "ir"]}
KEYS = ["qubits", "t_worst", "t_depth", "clifford", "measurements", "alpha", "error"]

CIRCUIT = """OPENQASM 3;
include "stdgates.inc";
qubit[3] q;
bit[2] c;
gphase(0.3);
ry(1.0) q[0];
swap q[0], q[2];
h q[1];
c = measure q[1:2];
if (c == 2) rz(0.4) q[0];
"""


def expect_round_trip(qlathe, folder, form, *source, keys=KEYS):
    path = folder / ("written.ir" if form == "ir" else "written.qasm")
    qlathe("compile", *source, *FLAGS[form], "-o", path)
    assert qlathe("compile", path, *FLAGS[form]) == path.read_text()
    before, after = (qlathe.json("count", *file)["circuits"][0] for file in (source, [path]))
    assert [after[key] for key in keys] == [before[key] for key in keys]
    return path


@pytest.mark.parametrize("form", FLAGS)
def test_an_exported_block(qlathe, examples, tmp_path, form):
    expect_round_trip(qlathe, tmp_path, form, examples / "block.qla")


@pytest.mark.parametrize("form", FLAGS)
def test_a_circuit_with_conditions(qlathe, tmp_path, form):
    source = tmp_path / "source.qasm"
    source.write_text(CIRCUIT)
    expect_round_trip(qlathe, tmp_path, form, source, "--error", "1e-5", "--unitary")
    # A flat file's count adds up a measured rotation's branches, though only some run together.
    keys = ["qubits", "measurements", "error"] if form in ("flat", "qasm2") else KEYS
    expect_round_trip(qlathe, tmp_path, form, source, "--error", "1e-5", keys=keys)


@pytest.mark.parametrize("form", ["structured", "ir"])
def test_an_algorithm_runs_from_its_file(qlathe, examples, tmp_path, form):
    path = expect_round_trip(qlathe, tmp_path, form, examples / "gpr.qla", "--output", "mean")
    mean = qlathe.json("run", path, "--seed", 1)["outputs"]["mean"]
    assert mean["within"] == 0.05
    assert mean["value"] == pytest.approx(0.8607, abs=0.05)  # From scikit-learn.


def test_a_finished_file_is_optimised_on_request(qlathe, tmp_path):
    source, written = tmp_path / "source.qasm", tmp_path / "written.qasm"
    source.write_text('include "stdgates.inc"; qubit q; t q; t q;')
    qlathe("compile", source, "-O0", "-o", written)
    assert qlathe.json("count", written)["total"]["t"] == 2
    assert qlathe.json("count", written, "-O2")["total"]["t"] == 0


def test_a_rotation_added_by_hand_adds_its_error(qlathe, tmp_path):
    source, written = tmp_path / "source.qasm", tmp_path / "written.qasm"
    source.write_text(CIRCUIT)
    written.write_text(qlathe("compile", source, "--flat", "--error", 0.01) + "rz(0.1) q[0];\n")
    assert qlathe.json("count", written)["circuits"][0]["error"] == pytest.approx(0.011)


def test_a_goal_written_by_hand_needs_no_name_and_no_stray_functions(qlathe, tmp_path):
    path = tmp_path / "goal.ir"
    goal = """qlathe-ir 1
    encoding %0 [1, 1] data(matrix: (rows: 1, cols: 1, entries: [0.5]), method: "")
    goal estimate(operand: %0, within: 0.1, confidence: 0.9, scale: 1, offset: 0,
                  real_part_only: true)
    """
    path.write_text(goal)
    assert "result value" in qlathe("opt", path, "--passes", "plan,estimation")
    path.write_text(goal + "function @main { gates { } }")
    result = qlathe.attempt("count", path)
    assert result.returncode == 2
    assert "a goal and functions, but no entry" in result.stderr
