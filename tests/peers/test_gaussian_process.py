"""The gaussian_process module, simulated from its gates, against NumPy and scikit-learn."""

import json

import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, RationalQuadratic, WhiteKernel

IMPORT = "import gaussian_process\nlet gp = gaussian_process\n"
ALL_THREE = """
output mean = gp.mean(model, query, 0.05, confidence = 0.9999)
output variance = gp.variance(model, query, 0.05, confidence = 0.9999)
output likelihood = gp.log_likelihood(model, 0.5, confidence = 0.9999)
"""


def sample(size, columns, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1.5, 1.5, (size, columns))
    return x, np.sin(2 * x.sum(axis=1)) + 0.3 * rng.normal(size=size), rng.uniform(-1, 1, columns)


def textbook(matrix, k, prior, y, noise):
    shifted = matrix + noise**2 * np.eye(len(y))
    misfit = y @ np.linalg.solve(shifted, y)
    return {
        "mean": k @ np.linalg.solve(shifted, y),
        "variance": prior - k @ np.linalg.solve(shifted, k),
        "likelihood": -(misfit + np.linalg.slogdet(2 * np.pi * shifted)[1]) / 2,
    }


def posterior(x, y, query, noise, kernel):
    query = np.atleast_2d(query)
    return textbook(kernel(x), kernel(query, x)[0], kernel(query)[0, 0], y, noise)


def assert_agrees(outputs, expected):
    """The reference is that of the truncated kernel, which has a tenth of the budget."""
    for name, value in expected.items():
        within = 0.5 if name == "likelihood" else 0.05
        assert outputs[name]["within"] <= within * (1 + 1e-9), name
        assert outputs[name]["value"] == pytest.approx(value, abs=within), name
        assert outputs[name]["reference"] == pytest.approx(value, abs=within / 10), name


@pytest.mark.parametrize("method", ["table", "sparse", "gram", "gram_table", "arithmetic"])
def test_each_method_gives_the_textbook_values(qlathe, program, method):
    x, y, query = sample(7, 2, seed=1)
    fit = f'gp.fit(x, y, scale = [0.7, 1.6], noise = 0.6, amplitude = 1.2, method = "{method}")'
    path = program(f"{IMPORT}let model = {fit}{ALL_THREE}", x=x, y=y, query=query)
    expected = posterior(x, y, query, 0.6, 1.44 * RBF([0.7, 1.6]))
    assert_agrees(qlathe.json("run", path)["outputs"], expected)


def test_many_feature_states_are_simulated_from_their_gates(qlathe, program):
    x, y, query = sample(45, 2, seed=11)
    text = f"""{IMPORT}let model = gp.fit(x, y, method = "gram")
    output mean = gp.mean(model, query, 0.05, confidence = 0.9999)"""
    outputs = qlathe.json("run", program(text, x=x, y=y, query=query))["outputs"]
    assert_agrees(outputs, {"mean": posterior(x, y, query, 0.5, RBF(1))["mean"]})


def test_a_crowded_query_is_read_from_the_last_row_of_the_inverse(qlathe, program):
    x, y, _ = sample(60, 1, seed=2)
    text = f"""{IMPORT}let model = gp.fit(x, y, scale = 3, noise = 0.8, method = "table")
    output mean = gp.mean(model, 0.4, 0.05, confidence = 0.9999)"""
    path = program(text, x=x, y=y)
    assert len(qlathe.json("count", path)["circuits"]) == 2
    expected = posterior(x, y, [0.4], 0.8, RBF(3))["mean"]
    assert_agrees(qlathe.json("run", path)["outputs"], {"mean": expected})


@pytest.mark.parametrize("method", ["gram", "sparse"])
def test_truncation_stays_within_its_share(qlathe, program, method):
    for seed in range(4):
        x, y, query = sample(12, 1, seed)
        scale, noise = 0.9 / 2**seed, 0.5 / (1 + seed)
        text = f"""{IMPORT}let model = gp.fit(x, y, {scale}, {noise}, method = "{method}")
        output mean = gp.mean(model, query, 0.5)"""
        output = qlathe.json("run", program(text, x=x, y=y, query=query))["outputs"]["mean"]
        expected = posterior(x, y, query, noise, RBF(scale))["mean"]
        assert output["reference"] == pytest.approx(expected, abs=0.05)


def test_the_shared_program(qlathe, shared):
    path = shared / "programs" / "gpr_library.qla"
    expected = json.loads((shared / "programs" / "expected.json").read_text())["gpr_library"]
    assert_agrees(qlathe.json("run", path)["outputs"], expected)
    assert qlathe.json("count", path, "--output", "mean")["total"]["t"] <= 5e7
    qlathe("verify", path)


def test_the_default_is_the_cheapest_method(qlathe, program):
    x, y, query = sample(12, 2, seed=3)

    def cost(method):
        text = f"{IMPORT}output m = gp.mean(gp.fit(x, y, method = {method}), query, 0.05)"
        return qlathe.json("count", program(text, x=x, y=y, query=query))["total"]["t"]

    assert cost("none") <= 1.1 * min(cost(f'"{m}"') for m in ["table", "gram", "gram_table"])


def test_several_queries_in_many_dimensions_match_scikit_learn(qlathe, program):
    x, y, _ = sample(20, 6, seed=4)
    text = f"""{IMPORT}let model = gp.fit(x[3:], y[3:] + 40, scale = 2.5, level = 40)
    output mean = gp.mean(model, x[0:3], 0.05, confidence = 0.9999)
    output variance = gp.variance(model, x[0:3], 0.05, confidence = 0.9999)"""
    peer = GaussianProcessRegressor(RBF(2.5), alpha=0.25, optimizer=None).fit(x[3:], y[3:])
    mean, deviation = peer.predict(x[:3], return_std=True)
    outputs = qlathe.json("run", program(text, x=x, y=y))["outputs"]
    assert_agrees(outputs, {"mean": mean + 40, "variance": deviation**2})


@pytest.mark.parametrize("method", ["none", '"arithmetic"'])
def test_a_kernel_of_the_users_own(qlathe, program, method):
    x, y, query = sample(5, 2, seed=5)
    text = f"""{IMPORT}def rational(a, b) {{ return 1 / (1 + sum((a - b)**2) / 2) }}
    let model = gp.fit(x, y, noise = 0.7, kernel = rational, method = {method}){ALL_THREE}"""
    outputs = qlathe.json("run", program(text, x=x, y=y, query=query))["outputs"]
    assert_agrees(outputs, posterior(x, y, query, 0.7, RationalQuadratic()))


@pytest.mark.parametrize("given", ["K", "encode(K)", 'read("K.mtx")'])
def test_a_kernel_matrix_may_be_slightly_indefinite(qlathe, program, tmp_path, given):
    x, y, query = sample(8, 1, seed=6)
    matrix = RBF(1)(x) + 0.02 * (np.eye(8, k=1) + np.eye(8, k=-1))
    assert np.linalg.eigvalsh(matrix)[0] < -0.01
    mmwrite(tmp_path / "K.mtx", coo_array(matrix))
    k = RBF(1)([query], x)[0]
    path = program(
        f"{IMPORT}let model = gp.fit_kernel({given}, y){ALL_THREE}", K=matrix, y=y, query=k
    )
    assert_agrees(qlathe.json("run", path)["outputs"], textbook(matrix, k, 1, y, 0.5))


EDGES = {
    "one sample": ([[0.3, 1]], [0.8], [0.5, 0.6]),
    "one sample at the query": ([[0.3]], [0.8], [0.3]),
    "duplicates": ([[0, 1], [0, 1], [1, 0], [0, 1]], [1, -0.5, 0.3, 1], [0, 1]),
    "constant column": ([[0, 7], [1, 7], [2, 7]], [1, -0.5, 0.3], [0.4, 7]),
    "zero targets": ([[0], [1], [2]], [0, 0, 0], [0.4]),
    "distant query": ([[0], [1], [2]], [1, -0.5, 0.3], [9]),
    "remote query": ([[0], [1], [2]], [1, -0.5, 0.3], [1e9]),
    "large offset": ([[1e9], [1e9 + 1], [1e9 + 2]], [1, -0.5, 0.3], [1e9 + 0.5]),
}


@pytest.mark.parametrize("method", ["none", '"gram"'])
@pytest.mark.parametrize("case", EDGES)
def test_degenerate_data(qlathe, program, case, method):
    x, y, query = (np.array(part, dtype=float) for part in EDGES[case])
    text = f"{IMPORT}let model = gp.fit(x, y, method = {method}){ALL_THREE}"
    outputs = qlathe.json("run", program(text, x=x, y=y, query=query))["outputs"]
    assert_agrees(outputs, posterior(x, y, query, 0.5, RBF(1)))


def test_optimize_reaches_the_likelihood_of_scikit_learn(qlathe, program):
    x, y, _ = sample(12, 1, seed=7)
    text = f"""{IMPORT}let best = gp.optimize(gp.fit(x, y, scale = 2, noise = 1, method = "gram"))
    output found = [best.scale, best.noise]"""
    scale, noise = qlathe.json("run", program(text, x=x, y=y))["outputs"]["found"]["value"]
    peer = GaussianProcessRegressor(RBF(1) + WhiteKernel(0.25)).fit(x, y)
    start = peer.log_marginal_likelihood(np.log([2, 1]))
    reached = peer.log_marginal_likelihood(np.log([scale, noise**2]))
    assert start + 2 < peer.log_marginal_likelihood_value_ < reached + 0.3


def test_the_classical_rival_is_exact(qlathe, program):
    x, y, query = sample(6, 2, seed=8)
    path = program(f"{IMPORT}let model = gp.fit(x, y){ALL_THREE}", x=x, y=y, query=query)
    outputs = qlathe.json("run", path, "--classical")["outputs"]
    for name, value in posterior(x, y, query, 0.5, RBF(1)).items():
        assert outputs[name]["rivals"][0]["value"] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("method", ["gram", "arithmetic"])
def test_no_kernel_matrix_is_needed_to_count(qlathe, examples, method):
    """At this size the matrix would be past the limit on an array."""
    path = examples / "gaussian_process_large.qla"
    counts = qlathe.json("count", path, "--set", "rows=4200", "--set", f"method={method}")
    assert counts["total"]["t"] > 0


@pytest.mark.parametrize(
    ("rows", "noise", "cause"), [(2100, 0.5, "2048 x 2048 basis states"), (8, 0.003, "phases")]
)
def test_what_cannot_be_simulated_is_counted_instead(qlathe, program, rows, noise, cause):
    text = f"""
        let K = dense(lambda i, j: 1 / (1 + (i - j) ** 2 % 4), {rows}, {rows})
        let y = basis(0, {rows})
        let solved = inverse(K + {rows} * identity({rows}), min_singular = {noise}**2)
        output mean = estimate(adjoint(y) @ solved @ y, 0.05)
    """
    result = qlathe.json("run", program(text))
    assert result["outputs"]["mean"]["value"] is None
    assert any(cause in note and "was counted" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("gp.fit([0, 1], [1, 2, 3])", "`y` has 3 entries, but there are 2 samples"),
        ("gp.fit([[0, 1], [nan, 2]], [1, 2])", "row 1, column 0"),
        ("gp.fit([0, 1], [1, 2], noise = 0)", "`noise` must be a positive number"),
        ("gp.fit([0, 1], [1, 2], scale = [1, 2])", "`scale` has 2 entries"),
        ('gp.fit([0, 1], [1, 2], method = "fast")', "`method` cannot be fast"),
        ("gp.mean(gp.fit([[0, 1]], [1]), [1, 2, 3], 0.1)", "a query must have 2 entries"),
        ("gp.mean(gp.fit([0, 1], [1, 2], kernel = lambda a, b: 1 + sum(a * a + b * b)), 1, 0.1)",
         "`kernel` is no covariance"),
        ('gp.mean(gp.fit([0, 1], [1, 2], kernel = lambda a, b: 1, method = "gram"), 1, 0.1)',
         "does not apply to this kernel"),
        ('gp.optimize(gp.fit(range(1100) / 500, ones(1100), method = "arithmetic"), 100).noise',
         "too large to simulate or compute"),
        ("gp.fit_kernel([[1, 0.5], [0, 1]], [1, 2])", "`K` must be symmetric"),
        ("gp.fit_kernel([[1, 2], [2, 1]], [1, 2])", "raise `noise` above 1"),
        ("gp.variance(gp.fit_kernel([[1, 0], [0, 2]], [1, 2]), [1, 0], 0.1)", "`prior` must be"),
        ("estimate(adjoint(encode([1, 0])) @ encode([1j, 1]), 0.1, real = true)", "is false"),
    ],
)  # fmt: skip
def test_bad_input_names_its_cause(qlathe, program, call, message):
    result = qlathe.attempt("count", program(f"{IMPORT}output result = {call}"))
    assert result.returncode == 2
    assert message in result.stderr


def test_a_cut_kernel_keeps_exactly_the_large_entries(qlathe, program):
    a, b = sample(30, 3, seed=9)[0], sample(25, 3, seed=10)[0]
    path = program("output k = array(rbf_kernel(a, b, 0.4, cutoff = 0.01))", a=a, b=b)
    full = RBF(0.4)(a, b)
    value = qlathe.json("run", path)["outputs"]["k"]["value"]
    np.testing.assert_allclose(value, full * (full >= 0.01), atol=1e-14)
