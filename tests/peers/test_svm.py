"""svm, against equation 9.5 of the survey in NumPy, and against scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from library import assert_outputs, assert_refused, assert_rivals, assert_shared_program


def saddle_point_score(kernel, k, signs, gamma):
    count = len(signs)
    even = np.ones((count, 1)) / np.sqrt(count)
    a = np.block([[np.zeros((1, 1)), even.T], [even, kernel / count + np.eye(count) / gamma]])
    u = np.linalg.solve(a, np.r_[0, signs] / np.sqrt(count))
    return u[0] + u[1:] @ k / np.sqrt(count)


def test_the_shared_program(qlathe, shared):
    assert_shared_program(qlathe, shared, "svm")


@pytest.mark.parametrize("method", ["factored", "gram", "dense"])
@pytest.mark.parametrize("count", [1, 6])
def test_least_squares(qlathe, program, method, count):
    rng = np.random.default_rng(count)
    x, point = rng.normal(size=(count, 3)) / 2, rng.normal(size=3) / 2
    signs = np.resize([1, -1], count)
    x[3:4], x[5:6] = x[0], 0
    text = f"""
        import svm
        let model = svm.least_squares(x, y, 4, "{method}")
        output score = svm.score(model, point, 0.02, 0.999)
    """
    expected = {"score": saddle_point_score(x @ x.T, x @ point, signs, 4)}
    path = program(text, x=x, y=signs, point=point)
    assert_outputs(qlathe, path, expected, 0.02)
    assert_rivals(qlathe, path, expected, 0.02)


def test_a_kernel_matrix_and_labels_of_any_two_kinds(qlathe, program):
    x = np.array([[0.0], [0.2], [1.5], [1.9], [3.5]])
    labels = np.array([7, 7, 3, 3, 7])
    kernel = rbf_kernel(x)
    text = """
        import svm
        let model = svm.fit_kernel(kernel, y, 20)
        output score = svm.score(model, kernel[2], 0.05, 0.999)
        output labels = map(lambda i: svm.classify(model, kernel[i], 0.1, 0.999), [2, 4])
    """
    score = saddle_point_score(kernel, kernel[2], np.sign(labels - 5), 20)
    assert_outputs(
        qlathe, program(text, kernel=kernel, y=labels), {"score": score, "labels": [3, 7]}
    )


@pytest.mark.parametrize(
    ("rows", "call", "price"),
    [
        (slice(0, 96, 8), "hard_margin(x, y, 0.01)", 1e8),
        (slice(50, 146, 8), "soft_margin(x, y, 4, 0.01)", 2),
    ],
)
def test_the_interior_point_method_finds_scikit_learns_plane(qlathe, program, rows, call, price):
    x, species = (part[rows] for part in load_iris(return_X_y=True))
    peer = SVC(C=price, kernel="linear", tol=1e-9).fit(x, species)
    text = f"""
        import svm
        let model = svm.{call}
        output w = model.w
        output b = model.b
        output twice = [model.w[0], model.w[0]]
        output score = svm.score(model, x[3], 0.01, 0.999)
    """
    outputs = qlathe.json("run", program(text, x=x, y=species), "--classical")["outputs"]
    assert len(x) == 12
    assert np.linalg.norm(outputs["w"]["value"] - peer.coef_[0]) <= 0.01
    assert np.linalg.norm(outputs["w"]["reference"] - peer.coef_[0]) <= 2e-4
    assert outputs["w"]["within"] == 0.01
    assert outputs["twice"]["within"] == pytest.approx(0.01 * np.sqrt(2))
    assert abs(outputs["b"]["value"] - peer.intercept_[0]) <= outputs["b"]["within"] < 0.12
    assert np.linalg.norm(outputs["w"]["rivals"][0]["value"][:-1] - peer.coef_[0]) <= 0.01
    for answer in [outputs["score"], *outputs["score"]["rivals"]]:
        assert answer["value"] == pytest.approx(peer.decision_function(x[3:4])[0], abs=0.04)


def test_strings_as_labels_are_sorted_as_in_scikit_learn(qlathe, program):
    x, labels = np.array([[0.0], [1], [3], [4]]), ["pear", "pear", "apple", "apple"]
    text = f"""
        import svm
        output label = svm.classify(svm.least_squares(x, {labels}, 20), 0.5, 0.1, 0.999)
        output w = svm.hard_margin(x, {labels}, 0.05).w
    """
    outputs = qlathe.json("run", program(text, x=x))["outputs"]
    peer = SVC(C=1e6, kernel="linear").fit(x, labels)
    assert outputs["label"]["value"] == "pear"
    assert outputs["w"]["value"] == pytest.approx(peer.coef_[0], abs=0.05)


@pytest.mark.parametrize("x", [[[0, 0], [1, 1], [0, 1], [1, 0]], [[0], [3], [1], [7]]])
def test_run_refuses_inseparable_data_too(qlathe, program, x):
    text = "import svm\noutput w = svm.hard_margin(x, [0, 0, 1, 1], 0.1).w"
    result = qlathe.attempt("run", program(text, x=x))
    assert result.returncode == 2
    assert "not separable" in result.stderr


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("svm.hard_margin([[0], [1], [2]], [1, -1, 1], 0.1)", "not separable"),
        ("svm.hard_margin([[1], [1]], [1, -1], 0.1)", "not separable"),
        ("svm.soft_margin([[0], [1]], [1, 1], 1, 0.1)", "only one kind of label"),
        ("svm.least_squares([[0], [1], [2]], [0, 1, 2], 1)", "two kinds of label, but it has 3"),
        ('svm.least_squares([[0], [1]], [0, 1], 1, "sparse")', "`method` cannot be sparse"),
        ('svm.least_squares([0, 1, 2], ["a", "b", "c"], 1)', "two kinds of label, but it has 3"),
        ('svm.least_squares([0, 1], ["a", 1], 1)', "has strings, and also 1"),
        ('svm.least_squares([0, 1, 2], ["a", "b"], 1)', "has 2 entries, but there are 3"),
        ("svm.fit_kernel([[1, 2], [0, 1]], [0, 1], 1)", "symmetric"),
    ],
)
def test_bad_input(qlathe, program, call, cause):
    assert_refused(qlathe, program(f"import svm\noutput y = {call}"), cause)
