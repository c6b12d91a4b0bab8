"""pca and recommendation, against scikit-learn and NumPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

from library import assert_outputs, assert_refused, assert_rivals


def spread(shape):
    x = np.random.default_rng(5).normal(size=shape) * 0.5 ** np.arange(shape[1])
    x[:, -1] = 3
    return x


@pytest.mark.parametrize("x", [load_iris().data, spread((9, 3)), spread((3, 5))])
def test_against_scikit_learn(qlathe, program, x):
    peer = PCA(2).fit(x)
    point = x[0] + 0.3
    text = """
        import pca
        let model = pca.fit(x, 2, 0.999)
        output variances = pca.explained_variance(model, 0.05, 0.999)
        output axes = pca.components(model, 0.05, 0.999)
        output coordinates = pca.transform(model, point, 0.05, 0.999)
        output nearest = pca.project(model, point, 0.05, 0.999)
    """
    expected = {
        "variances": peer.explained_variance_,
        "axes": peer.components_,
        "coordinates": peer.transform([point])[0],
        "nearest": peer.inverse_transform(peer.transform([point]))[0],
    }
    path = program(text, x=x, point=point)
    assert_outputs(qlathe, path, expected, 0.05)
    assert_rivals(qlathe, path, expected, 0.05)


def test_equal_variances_and_constant_columns(qlathe, program):
    x = np.array([[1, 0, 7, 7], [-1, 0, 7, 7], [0, 1, 7, 7], [0, -1, 7, 7]])
    text = """
        import pca
        output variances = pca.explained_variance(pca.fit(x, 3), 0.1, 0.999)
        output nearest = pca.project(pca.fit(x, 2), [1, 2, 3, 4], 0.2, 0.999)
    """
    expected = {"variances": [2 / 3, 2 / 3, 0], "nearest": [1, 2, 7, 7]}
    assert_outputs(qlathe, program(text, x=x), expected)


def test_recommendations_follow_the_low_rank_row(qlathe, program):
    rng = np.random.default_rng(3)
    ratings = np.round(rng.uniform(1, 2, (7, 2)) ** 2 @ rng.uniform(0, 1, (2, 5)))
    ratings[rng.random(ratings.shape) < 0.2] = np.nan
    u, s, vh = np.linalg.svd(np.nan_to_num(ratings))
    row = (u[:, :2] * s[:2] @ vh[:2])[4]
    start = "import recommendation\nlet model = recommendation.fit(ratings, 2)\n"
    path = program(
        start + "output s = recommendation.scores(model, 4, 0.1, 0.999)", ratings=ratings
    )
    assert_outputs(qlathe, path, {"s": row}, 0.1)
    assert_rivals(qlathe, path, {"s": row}, 0.1)

    path = program(start + "output s = recommendation.suggest(model, 4, 2000)", ratings=ratings)
    draws = np.array(qlathe.json("run", path)["outputs"]["s"]["value"], dtype=int)
    law = 2000 * row**2 / (row @ row)
    assert stats.chisquare(np.bincount(draws, minlength=5), law).pvalue > 1e-3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("pca.fit([[1, 2]], 1)", "are all the same"),
        ("pca.fit([[1j], [2]], 1)", "`x` must be real"),
        ("pca.components(pca.fit([[1, 0], [-1, 0], [0, 1], [0, -1]], 2), 0.1)", "same variance"),
        ("pca.project(pca.fit([[1, 0], [-1, 0], [0, 1], [0, -1]], 1), [1, 1], 1)", "same variance"),
        ("recommendation.suggest(recommendation.fit([[5, 0], [0, 1]], 1), 1, 3)", "every score"),
        ("pca.fit([[1, 0], [2, 1], [4, 1]], 3)", "`count` must be a whole number from 1 to 2"),
        ("recommendation.suggest(recommendation.fit([[1, 2], [0, 0]], 1), 1, 5)", "row 1 of"),
    ],
)
def test_bad_input(qlathe, program, call, cause):
    assert_refused(qlathe, program(f"import pca\nimport recommendation\noutput y = {call}"), cause)
