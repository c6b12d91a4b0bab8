"""The library's answers and costs do not depend on the data's units or origin."""

import numpy as np
import pytest

from library import array, assert_outputs, assert_refused

X = np.array([[3.4, 3.8], [0.3, -1.3], [0.9, 0.5], [2.5, 3.6], [0.4, 0.3], [0, 0.6], [2.3, 2.8]])
Y = [1, -1, -1, 1, -1, -1, 1]


def answer_and_cost(qlathe, path):
    answer = array(qlathe.json("run", path)["outputs"]["o"]["reference"])
    return answer, qlathe.json("count", path)["total"]["t"]


@pytest.mark.parametrize(
    ("module", "call", "power"),
    [
        ("svm", "hard_margin(x, y, 0.05 / unit).w", -1),
        ("pca", "transform(pca.fit(x, 1), x[0], 0.05 * unit)", 1),
    ],
)
def test_units(qlathe, program, module, call, power):
    text = f"import {module}\noutput o = {module}.{call}"
    plain, cost = answer_and_cost(qlathe, program(text, x=X, y=Y, unit=1))
    for unit in (1e-8, 1e3):
        answer, other_cost = answer_and_cost(qlathe, program(text, x=X * unit, y=Y, unit=unit))
        assert np.allclose(answer / unit**power, plain, atol=1e-3)
        assert other_cost < 2 * cost


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("centroid", "distance(x[1], x, 0.05)"),
        ("svm", 'least_squares_score(x, y, x[2], 5, 0.05, method = "gram")'),
    ],
)
def test_origin(qlathe, program, module, call):
    text = f"import {module}\noutput o = {module}.{call}"
    plain, cost = answer_and_cost(qlathe, program(text, x=X, y=Y))
    answer, other_cost = answer_and_cost(qlathe, program(text, x=X + 1e6, y=Y))
    assert np.allclose(answer, plain, atol=1e-6)
    assert other_cost < 4 * cost


def test_a_rank_above_the_tables_own_gives_the_table(qlathe, program):
    ratings = np.array([[5, 4, 0, 1], [5, 4, 0, 1], [1, 0, 5, 2]])
    text = """import recommendation
        output s = recommendation.scores(recommendation.fit(ratings, 3), 2, 0.2, 0.999)"""
    assert_outputs(qlathe, program(text, ratings=ratings), {"s": ratings[2]}, 0.2)


def test_a_gaussian_process_refuses_complex_targets(qlathe, program):
    text = """import gaussian_process
        output m = gaussian_process.mean(gaussian_process.fit([0, 1], [1j, 2]), 0.5, 0.1)"""
    assert_refused(qlathe, program(text), "`y` must be real")
