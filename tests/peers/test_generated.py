"""A fixed set of random programs and circuits, and the least case of each fault that they found."""

import numpy as np
import pytest
from conftest import ROOT
from generated import check_circuit, check_program
from generated.command import Command


def command_in(path):
    return Command(ROOT / "build" / "qlathe", path, seconds=120)


@pytest.mark.parametrize("first", [0, 50])
def test_random_programs(tmp_path, first):
    command = command_in(tmp_path / "program.qla")
    for seed in range(first, first + 50):
        check_program.check_seed(seed, command)
    check_program.check_tally(command.tally)


@pytest.mark.parametrize("seed", range(30))
def test_random_circuits(tmp_path, seed):
    check_circuit.check_seed(seed, command_in(tmp_path / "circuit.qasm"))


def test_a_transform_of_one_whose_alpha_is_below_its_norm(qlathe, program):
    path = program("""
    let cubed = apply(lambda t: t ** 3, apply(lambda t: tanh(4 * t), z))
    let kept = project(apply(sin, pauli_sum([[0.5, "I"], [0.5, "Z"]])), 0.84, 1)
    output a = estimate(adjoint(basis(1, 2)) @ cubed @ basis(1, 2), 0.1, 0.9999)
    output b = estimate(adjoint(basis(0, 2)) @ kept @ basis(0, 2), 0.3, 0.9999)
    output c = circuit(cubed, 0.1)""")
    outputs = qlathe.json("run", path)["outputs"]
    assert outputs["a"]["value"] == pytest.approx(-(np.tanh(4) ** 3), abs=0.1)
    assert outputs["b"]["value"] == pytest.approx(1, abs=0.3)
    assert outputs["c"]["value"] <= 0.1


@pytest.mark.parametrize(
    ("encoding", "matrix"),
    [
        ("amplify(encode([0.6, 0.8]), max_norm = 0.9999999999999999)", [[0.6], [0.8]]),
        ("polynomial(identity(1), [1, 1], 1, 0.9999999999999999)", [[2]]),
        ("project(0.3 * z, 0.1 + 0.2, 1, max_eigenvalue = 0.3)", [[1, 0], [0, 0]]),
        ("project(encode(diag([0, 1])), -1, -4e-16)", [[1, 0], [0, 0]]),
        (
            "project_singular(encode([[1, 0]]) @ subsets([2], 1) @ encode([[0, 2]]), 0, 1)",
            [[0, 0], [0, 1]],
        ),
        ("dense(lambda i, j: i + 1, subsets([2], 1), uniform(1))", [[1], [2]]),
        ("partial_trace(subsets([2], 1) @ encode([[3, 4]]) + z, [2, 1], 0)", [[7]]),
    ],
)
def test_at_the_edge_of_a_promise_or_a_reference(qlathe, program, encoding, matrix):
    path = program(f"let A = {encoding}; output m = entries(A); output c = circuit(A, 0.01)")
    outputs = qlathe.json("run", path)["outputs"]
    assert check_program.numbers(outputs["m"]["value"]) == pytest.approx(np.array(matrix))
    assert outputs["c"]["value"] <= 0.01


def test_a_pseudo_inverse_of_a_rough_operand(qlathe, program):
    rows = np.random.default_rng(0).normal(size=(2, 4))
    projector = np.linalg.pinv(rows) @ rows
    text = """
    let A = inverse(project_singular(apply_singular(sin, encode(rows) / 3), 0, 2), cutoff = 0)
    output m = entries(A); output c = circuit(A, 1e-7)"""
    outputs = qlathe.json("run", program(text, rows=rows))["outputs"]
    assert check_program.numbers(outputs["m"]["value"]) == pytest.approx(projector)
    assert outputs["c"]["value"] <= 1e-7


@pytest.mark.parametrize(
    "unitary",
    ["qft(4)", "evolve(z + x, 2)", "permutation(lambda i: 2 - i, lambda i: 2 - i, 3)"],
)
def test_the_inverse_of_a_unitary_costs_no_more_than_its_adjoint(qlathe, program, unitary):
    text = f"let U = {unitary}\n"
    text += "output a = circuit(adjoint(U), 1e-3); output b = circuit(inverse(U), 1e-3)"
    adjoint, inverse = qlathe.json("count", program(text))["circuits"]
    assert inverse["t"] == adjoint["t"]
    qlathe("verify", program(text), "--output", "b")


def test_a_table_of_pauli_strings_undoes_itself_at_every_stage(qlathe, program):
    path = program("""
    let H = pauli_sum([[-0.58, "ZXY"], [0.09, "YIZ"], [-2.11, "ZXI"]])
    output c = circuit(inverse(H, cutoff = 1.55), 1e-3)""")
    assert qlathe.json("run", path, "--after", "encoding")["outputs"]["c"]["value"] <= 1e-3


def test_a_rough_readout_in_many_sure_runs(qlathe, program):
    path = program("output n = estimate_norm(encode([0.683, 0.395 + 0.614j]), 2, 0.999)")
    result = qlathe.json("run", path, "--max-depth", 46)["outputs"]["n"]
    assert result["value"] == pytest.approx(1, abs=2)


def test_limits_on_qubits_and_depth_hold_together(qlathe, program):
    rows = np.random.default_rng(0).normal(size=(8, 8))
    path = program("output n = estimate_norm(encode(rows) @ uniform(8), 0.01)", rows=rows)
    free = qlathe.json("count", path)["circuits"][0]
    qubits, depth = free["qubits"] - 8, free["t_depth"]
    both = qlathe.json("count", path, "--max-qubits", qubits, "--max-depth", depth)["circuits"][0]
    assert both["qubits"] <= qubits
    assert both["t_depth"] <= depth


@pytest.mark.parametrize(
    ("name", "flags"),
    [("flat.qasm", ["--flat"]), ("two.qasm", ["--emit", "qasm2"]), ("base.ll", ["--unitary"])],
)
def test_a_flat_file_is_held_to_its_program(qlathe, program, tmp_path, name, flags):
    text = "output c = circuit(encode([[0.3, 0.1], [0.2, {}]]), 0.05)"
    qlathe("compile", program(text.format(-0.5)), *flags, "-o", tmp_path / name)
    qlathe("verify", program(text.format(-0.5)), tmp_path / name)
    result = qlathe.attempt("verify", program(text.format(-0.35)), tmp_path / name)
    assert result.returncode == 1
    assert "the block is off by 0.1" in result.stderr


def test_a_sample_is_verified_from_qir(qlathe, program, tmp_path):
    qlathe("compile", program("output s = sample(encode([1, 2, 3]), 5)"), "-o", tmp_path / "s.ll")
    qlathe("verify", program("output s = sample(encode([1, 2, 3]), 5)"), tmp_path / "s.ll")
    other = program("output s = sample(encode([1, 3, 2]), 5)")
    assert qlathe.attempt("verify", other, tmp_path / "s.ll").returncode == 1


def test_opening_resets_survive_the_base_profile(qlathe, tmp_path):
    source, written = tmp_path / "source.qasm", tmp_path / "written.ll"
    source.write_text('include "stdgates.inc"; qubit[3] q; reset q[2]; reset q[0]; cx q[1], q[2];')
    qlathe("compile", source, "-o", written)
    assert "base_profile" in written.read_text()
    assert qlathe("compile", written, "--emit", "qir") == written.read_text()
    qlathe("verify", source, written)


def test_a_uniform_state_is_listed_by_its_name(qlathe, program):
    counts = qlathe.json("count", program("output c = circuit(uniform(5), 1e-3)"))["circuits"][0]
    assert "uniform_0" in [function["name"] for function in counts["functions"]]


def test_optimising_costs_no_t_gates(qlathe, shared):
    [source] = (shared / "corpus").rglob("quantumwalks_n2.qasm")
    flags = ["--unitary", "--no-ancillas"]
    plain, optimised = (qlathe.json("count", source, *flags, level) for level in ("-O0", "-O2"))
    assert optimised["total"]["t"] <= plain["total"]["t"]
