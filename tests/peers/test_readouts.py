"""Each readout, simulated from its gates, against NumPy."""

import json

import numpy as np
import pytest


def literal(array):
    return repr(np.asarray(array).tolist()).replace("(", "").replace(")", "")


@pytest.fixture
def run(qlathe, tmp_path):
    def run(text, *flags, command="run"):
        (tmp_path / "program.qla").write_text(text)
        return qlathe.json(command, tmp_path / "program.qla", *flags)

    return run


def number(value):
    return complex(value["re"], value["im"]) if isinstance(value, dict) else value


RANDOM = np.random.default_rng(1)
A = RANDOM.normal(size=(5, 5))
H = (A + A.T) / 2
B = RANDOM.normal(size=5)
DATA = f"let A = encode({literal(A)})\nlet H = encode({literal(H)})\nlet b = encode({literal(B)})\n"
SURE = "confidence = 0.999"


def test_norms(run):
    outputs = run(
        DATA + f"output plain = estimate_norm(b, within = 0.01, {SURE})\n"
        f"output applied = estimate_norm(A @ b, within = 0.01, {SURE})\n"
        f"output solved = estimate_norm(inverse(A) @ b, relative = 0.01, {SURE})"
    )["outputs"]
    assert outputs["plain"]["value"] == pytest.approx(np.linalg.norm(B), abs=0.01)
    assert outputs["applied"]["value"] == pytest.approx(np.linalg.norm(A @ B), abs=0.01)
    solved = np.linalg.norm(np.linalg.solve(A, B))
    assert outputs["solved"]["value"] == pytest.approx(solved, rel=0.01)
    assert 0.008 < outputs["solved"]["within"] / solved <= 0.01


@pytest.mark.parametrize("shape", [(2, 5), (5, 3), (1, 3), (3, 1)])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_norms_along_an_axis_are_one_circuit(run, shape, axis):
    matrix = A[: shape[0], : shape[1]] + 1j * H[: shape[0], : shape[1]]
    text = f"output n = estimate_norm(encode({literal(matrix)}), 0.02, {SURE}, axis = {axis})"
    output = run(text)["outputs"]["n"]
    norms = np.linalg.norm(matrix, axis=axis)
    assert output["reference"] == pytest.approx(norms)
    assert output["value"] == pytest.approx(norms, abs=0.02 / np.sqrt(len(norms)))
    assert output["within"] == pytest.approx(0.02)
    assert len(run(text, command="count")["circuits"]) == 1


def test_the_norms_of_columns_verify_and_fit_a_depth(run):
    text = f"output n = estimate_norm(encode({literal(A[:2, :3])}), 0.6, axis = 0)"
    assert run(text, command="verify")["passed"]
    depth = run(text, command="count")["total"]["t_depth"]
    output = run(text, "--max-depth", depth // 3)["outputs"]["n"]
    assert np.linalg.norm(output["value"] - np.linalg.norm(A[:2, :3], axis=0)) <= 0.6


@pytest.mark.parametrize("value", [-1, -0.3, -0.004, 0, 0.002, 0.05, 1])
def test_the_sign_survives_near_zero(run, value):
    v = [value, np.sqrt(1 - value**2)]
    scalar = f"adjoint(encode([1, 0])) @ encode({literal(v)})"
    text = "".join(f"output r{i} = estimate({scalar}, within = 1e-3, {SURE})\n" for i in range(4))
    for output in run(text)["outputs"].values():
        assert output["value"] == pytest.approx(value, abs=1e-3)


def test_a_real_readout_takes_few_queries(run):
    text = "output r = estimate(adjoint(encode([1, 2])) @ encode([2, 1]) / 5, within = 1e-4)"
    functions = run(text, command="count")["circuits"][0]["functions"]
    queries = sum(f["calls"] for f in functions if f["name"].startswith("product"))
    assert 2.5e4 < queries < 3e4


def test_tomography_keeps_length_sign_and_phase(run):
    z = B[:3] + 1j * A[0, :3]
    outputs = run(
        DATA + f"output x = tomography(A @ b, within = 0.05, {SURE})\n"
        f"output z = tomography(encode({literal(z)}), within = 0.05, {SURE})\n"
        f"output two = estimate_all([adjoint(b) @ b, adjoint(b) @ A @ b], within = 0.05, {SURE})"
    )["outputs"]
    for name, wanted in {"x": A @ B, "z": z, "two": [B @ B, B @ A @ B]}.items():
        values = np.array([number(entry) for entry in outputs[name]["value"]])
        assert np.linalg.norm(values - wanted) <= 0.05
        assert outputs[name]["within"] == pytest.approx(0.05)
        assert outputs[name]["confidence"] == pytest.approx(0.999)


def test_tomography_is_one_circuit_that_can_be_read_back(run, qlathe, tmp_path):
    text = DATA + f"output x = tomography(inverse(A) @ b, within = 0.1, {SURE})"
    assert len(run(text, command="count")["circuits"]) == 1
    qlathe("compile", tmp_path / "program.qla", "-o", tmp_path / "x.qasm")
    (output,) = qlathe.json("run", tmp_path / "x.qasm")["outputs"].values()
    assert np.linalg.norm(output["value"] - np.linalg.solve(A, B)) <= 0.1
    assert output["within"] == pytest.approx(0.1)
    assert qlathe.json("verify", tmp_path / "program.qla", tmp_path / "x.qasm")["passed"]


@pytest.mark.parametrize(
    ("readout", "wanted", "within"),
    [
        ("tomography(encode([0.6, -0.3])", [0.6, -0.3], 0.25),
        ("tomography(inverse(encode([[2, 1], [0, 2]])) @ encode([-1, 1])", [-0.75, 0.5], 0.4),
        ("tomography(encode([0.6, -0.3, -0.7])", [0.6, -0.3, -0.7], 1.1),
        (
            "estimate_all([adjoint(v) @ x @ v, adjoint(v) @ s @ z @ adjoint(s) @ v]",
            [0.96, -0.28],
            0.4,
        ),
    ],
)
def test_gradient_estimation_is_centred_on_the_values(run, readout, wanted, within):
    text = "let v = encode([0.6, 0.8])\n" + "".join(
        f'output r{i} = {readout}, {within}, method = "gradient")\n' for i in range(8)
    )
    errors = np.array([output["value"] for output in run(text)["outputs"].values()]) - wanted
    assert np.sum(np.linalg.norm(errors, axis=1) > within) <= 1
    assert np.linalg.norm(errors.mean(axis=0)) < 0.4 * within


def test_gradient_estimation_is_verified(qlathe, examples):
    assert qlathe.json("verify", examples / "gradient.qla")["passed"]


def test_gradient_estimation_gains_the_root_of_the_size(run):
    def cost(size, method=""):
        solution = f"inverse(encode(normal([{size}, 4], 1))) @ encode(normal([{size}], 2))"
        text = f"output x = tomography(encode(normal([{size}, 4], 3)) @ {solution}, 0.1{method})"
        return run(text, command="count")["total"]["t"]

    entries = ', method = "entries"'
    assert cost(32) == cost(32, entries) > 2 * cost(32, ', method = "cheapest"')
    assert cost(512, entries) > 8 * cost(512)


@pytest.mark.parametrize("start", ["v", "H @ v"])
def test_eigenvalues_are_drawn_by_their_weights(run, start):
    values, vectors = np.linalg.eigh(H)
    v = 0.5 * vectors[:, 0] + np.sqrt(0.75) * vectors[:, -1]
    weights = (vectors.T @ (v if start == "v" else H @ v)) ** 2
    draws = 24
    text = DATA + f"let v = encode({literal(v)})\n"
    text += "".join(
        f"output e{i} = estimate_eigenvalue(H, {start}, within = 0.02, {SURE})\n"
        for i in range(draws)
    )
    lowest = 0
    for output in run(text)["outputs"].values():
        nearest = values[0] if output["value"] < 0 else values[-1]
        assert output["value"] == pytest.approx(nearest, abs=0.02)
        assert output["reference"] == pytest.approx(nearest, abs=1e-9)
        lowest += output["value"] < 0
    assert abs(lowest / draws - weights[0] / weights.sum()) < 0.3
    assert 0 < lowest < draws


def test_samples_follow_the_squared_entries(run):
    text = DATA + "output draws = sample(A @ b, shots = 20000)"
    shares = np.bincount(np.array(run(text)["outputs"]["draws"]["value"], int)) / 20000
    assert shares == pytest.approx((A @ B) ** 2 / np.sum((A @ B) ** 2), abs=0.015)
    assert run(text, command="verify")["passed"]
    circuit = run(text, command="count")["circuits"][0]
    odds = np.sum((A @ B) ** 2) / np.sum(A**2) / np.sum(B**2)
    assert 20000 <= circuit["repetitions"] <= 1.5 * 20000 / odds


def test_depth_is_traded_for_shots(run):
    text = "output r = estimate(adjoint(encode([0.6, 0.8])) @ encode([1, 0]), within = 0.01)"
    deep = run(text, command="count")["circuits"][0]
    limit = deep["t_depth"] // 4
    shallow = run(text, "--max-depth", limit, command="count")["circuits"][0]
    assert shallow["t_depth"] <= limit
    assert shallow["repetitions"] > 1
    assert run(text, "--max-depth", limit)["outputs"]["r"]["value"] == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("size", [0, 0.03, 0.6])
def test_a_norm_is_sampled_plainly_at_the_least_depth(run, size):
    v = f"encode([[1, 0], [0, 0]]) @ encode({literal([size, np.sqrt(1 - size**2)])})"
    text = f"output r = 1 - 2 * estimate_norm({v}, within = 0.04, {SURE})"
    circuit = run(text, "--max-depth", 200, command="count")["circuits"][0]
    assert [f["calls"] for f in circuit["functions"] if f["name"].startswith("product")] in (
        [1],
        [],
    )
    assert circuit["repetitions"] < 12 * (circuit["alpha"] / 0.04) ** 2
    value = run(text, "--max-depth", 200)["outputs"]["r"]["value"]
    assert value == pytest.approx(1 - 2 * size, abs=0.08)


@pytest.mark.parametrize("size", [0, 0.6])
def test_a_norm_takes_a_shorter_window(run, size):
    v = f"encode([[1, 0], [0, 0]]) @ encode({literal([size, np.sqrt(1 - size**2)])})"
    text = f"output r = estimate_norm({v}, within = 0.002)"
    limit = run(text, command="count")["circuits"][0]["t_depth"] * 2 // 3
    circuit = run(text, "--max-depth", limit, command="count")["circuits"][0]
    assert circuit["t_depth"] <= limit
    assert 1 < circuit["repetitions"] < 3000
    assert run(text, "--max-depth", limit)["outputs"]["r"]["value"] == pytest.approx(
        size, abs=0.002
    )


def test_a_scalar_is_sampled_plainly_at_the_least_depth(run):
    text = f"output r = estimate(adjoint(encode([0.6j, 0.8])) @ encode([0.8, -0.6]), 0.08, {SURE})"
    assert run(text, "--max-depth", 500, command="count")["circuits"][0]["repetitions"] > 1000
    value = number(run(text, "--max-depth", 500)["outputs"]["r"]["value"])
    assert value == pytest.approx(-0.48 - 0.48j, abs=0.08)


@pytest.mark.parametrize(
    ("readout", "cause"),
    [
        ("estimate_eigenvalue(A, b, within = 0.1)", "Hermitian"),
        ("estimate_eigenvalue(H, A, within = 0.1)", "mismatched shapes"),
        ("estimate_norm(A, within = 0.1)", "one column"),
        ("estimate_norm(b, within = 0)", "positive"),
        ("estimate_norm(b)", "positive"),
        ("estimate_norm(b, within = 0.1, relative = 0.1)", "not both"),
        ("estimate_all([b], within = 0.1)", "1 x 1"),
        ('tomography(b, within = 0.1, method = "fast")', "gradient"),
        ("sample(b - b, shots = 3)", "zero"),
        ("sample(b, shots = 3, min_norm = 1e9)", "is false"),
    ],
)
def test_bad_readouts_are_named(qlathe, tmp_path, readout, cause):
    (tmp_path / "bad.qla").write_text(DATA + f"output r = {readout}")
    result = qlathe.attempt("count", tmp_path / "bad.qla")
    assert result.returncode == 2
    assert cause in result.stderr


@pytest.mark.parametrize("name", ["solve", "polynomial", "eigenvalue", "laplacian"])
def test_the_shared_programs_give_their_answers(qlathe, shared, name):
    expected = json.loads((shared / "programs" / "expected.json").read_text())[name]
    outputs = qlathe.json("run", shared / "programs" / f"{name}.qla")["outputs"]
    for key, wanted in expected.items():
        value, reference = (np.array(number(outputs[key][k])) for k in ("value", "reference"))
        assert np.linalg.norm(reference - number(wanted)) < 1e-7
        assert np.linalg.norm(value - number(wanted)) <= outputs[key]["within"]
