"""regression, against scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge

from library import assert_outputs, assert_refused, assert_rivals


def awkward(kind):
    rng = np.random.default_rng(len(kind))
    x = rng.normal(size={"wide": (3, 5), "single": (1, 2)}.get(kind, (9, 3)))
    if kind == "constant column":
        x[:, 1] = 0.1
    if kind == "twin columns":
        x[:, 2] = 2 * x[:, 0]
    if kind == "twin and zero rows":
        x[1], x[2] = x[0], 0
    return x, rng.normal(size=len(x)), rng.normal(size=x.shape[1])


@pytest.mark.parametrize(
    ("kind", "penalty", "intercept"),
    [
        ("plain", 0, False),
        ("plain", 2.5, True),
        ("wide", 0, True),
        ("single", 0, True),
        ("constant column", 0, True),
        ("twin columns", 0, True),
        ("twin and zero rows", 0, True),
    ],
)
def test_against_scikit_learn(qlathe, program, kind, penalty, intercept):
    x, y, point = awkward(kind)
    peer = Ridge(penalty) if penalty else LinearRegression(fit_intercept=intercept)
    peer.fit(x, y)
    text = f"""
        import regression
        let model = regression.fit(x, y, {penalty}, {int(intercept)})
        output w = regression.coefficients(model, 0.05, 0.999)
        output b = regression.intercept(model, 0.05, 0.999)
        output guess = regression.predict(model, point, 0.05, 0.999)
    """
    expected = {"w": peer.coef_, "b": peer.intercept_, "guess": peer.predict([point])[0]}
    path = program(text, x=x, y=y, point=point)
    assert_outputs(qlathe, path, expected, 0.05)
    assert_rivals(qlathe, path, expected, 0.05)


def test_raw_diabetes_data(qlathe, program):
    x, y = load_diabetes(return_X_y=True, scaled=False)
    text = (
        "import regression\noutput guess = regression.predict(regression.fit(x, y), x[7], 1, 0.999)"
    )
    expected = {"guess": LinearRegression().fit(x, y).predict(x[7:8])[0]}
    assert_outputs(qlathe, program(text, x=x, y=y), expected, 1)
    assert_rivals(qlathe, program(text, x=x, y=y), expected, 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("regression.fit([[1], [2]], [1])", "`y` has 1 entries, but there are 2 samples"),
        ("regression.fit([[1], [2]], [1, 2], -1)", "`penalty` must be a positive number"),
        ("regression.predict([1], [1], 0.1)", "must come from regression.fit"),
    ],
)
def test_bad_input(qlathe, program, call, cause):
    assert_refused(qlathe, program(f"import regression\noutput y = {call}"), cause)


def dependent(kind):
    """Independent columns, and data with the same span that adds a dependent or constant one."""
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=(2, 8)).round(2)
    if kind == "one-hot and nanoseconds":
        times = 1.7e18 + 2.592e15 * np.arange(8)
        return np.c_[a > 0, np.arange(8)], np.c_[a > 0, a <= 0, times]
    if kind == "kelvin":
        return np.c_[a], np.c_[37 + a, 37 + a + 273.15]
    if kind == "total":
        return np.c_[a, b], np.c_[5000 + a, 5000 + b, (5000 + a) + (5000 + b)]
    return np.c_[a], np.c_[a, np.where(b > 0, 0.3, 0.1 + 0.2)]


@pytest.mark.parametrize("kind", ["one-hot and nanoseconds", "kelvin", "total", "nearly constant"])
def test_a_dependent_column_changes_no_prediction(qlathe, program, kind):
    plain, x = dependent(kind)
    y = np.random.default_rng(4).normal(size=8)
    text = """import regression
        output guess = regression.predict(regression.fit(x, y), (x[0] + x[5]) / 2, 0.05, 0.999)"""
    expected = LinearRegression().fit(plain, y).predict([(plain[0] + plain[5]) / 2])[0]
    path = program(text, x=x, y=y)
    assert_outputs(qlathe, path, {"guess": expected}, 0.05)
    assert qlathe.json("count", path)["total"]["t"] < 1e8


def test_the_shortest_solution_is_refused_where_rounding_hides_it(qlathe, program):
    text = "import regression\noutput w = regression.coefficients(regression.fit(x, y), 0.05)"
    path = program(text, x=dependent("one-hot and nanoseconds")[1], y=np.arange(8))
    assert_refused(qlathe, path, "differ too much in size")
