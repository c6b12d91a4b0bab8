"""What modules are written with: lambdas, records, promises, rivals and classical algebra."""

import re

import numpy as np
import pytest
from scipy import stats


def values(qlathe, path, *flags):
    return {name: o["value"] for name, o in qlathe.json("run", path, *flags)["outputs"].items()}


def test_lambdas_and_records(qlathe, program):
    text = """
        let lambda = 2
        let r = record(f = lambda t, k = 1: lambda * t + k, name = "a")
        let s = record(r, name = "b")
        output a = [r.f(3), s.f(3, k = 0), (lambda: 7)(), range(5)[lambda:][0]]
        output b = format("{} {} {} {} {}", r.name, s.name, kind(s), [1, 0.25], 1 / 3)
        let v = basis(3, 4)
        output c = estimate(adjoint(v) @ diagonal(lambda i: (i % 2) ^ 4, 4) @ v, 0.1)
    """
    found = values(qlathe, program(text))
    assert found["a"] == [7, 6, 7, 2]
    assert found["b"] == "a b record [1, 0.25] 0.333333"
    assert found["c"] == pytest.approx(5, abs=0.2)


def test_classical_algebra_matches_numpy(qlathe, program):
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(5, 5)), rng.normal(size=5)
    thin = a[:, :2] @ a[:2, :3]
    text = """
        output x = solve(a, b)
        output fit = lstsq(thin, b)
        let e = eigh(a + a.T)
        output spectrum = eigvalsh(a + a.T)
        output rebuilt = e[1] @ diag(e[0]) @ e[1].T
        let f = svd(thin)
        output product = f[0] @ diag(f[1]) @ f[2]
        output volume = logdet(a)
        output kinds = unique(round(a))
        output places = nonzero(b > 0)
        output cut = clip(b, -0.5, 0.5)
    """
    expected = {
        "x": np.linalg.solve(a, b),
        "fit": np.linalg.lstsq(thin, b)[0],
        "spectrum": np.linalg.eigvalsh(a + a.T),
        "rebuilt": a + a.T,
        "product": thin,
        "volume": np.linalg.slogdet(a)[1],
        "kinds": np.unique(np.round(a)),
        "places": np.flatnonzero(b > 0),
        "cut": np.clip(b, -0.5, 0.5),
    }
    for name, value in values(qlathe, program(text, a=a, b=b, thin=thin)).items():
        np.testing.assert_allclose(value, expected[name], atol=1e-10, err_msg=name)


def test_random_numbers_follow_their_laws(qlathe, program):
    text = "output u = random(4000, 1); output n = normal(4000, 1); output p = shuffled(50, 1)"
    found = values(qlathe, program(text))
    assert stats.kstest(found["u"], "uniform").pvalue > 1e-3
    assert stats.kstest(found["n"], "norm").pvalue > 1e-3
    assert sorted(found["p"]) == list(range(50)) != found["p"]


def test_the_manuals_module_runs_beside_its_rival(qlathe, program, examples):
    manual = (examples.parent / "docs" / "library.md").read_text()
    path = program(re.findall(r"```qla\n(.*?)```", manual, re.S)[-1])
    plain, report = qlathe.json("run", path), qlathe.json("run", path, "--classical")
    answer = report["outputs"]["answer"]
    assert answer["value"] == plain["outputs"]["answer"]["value"] == pytest.approx(1.4, abs=0.1)
    assert answer["rivals"][0]["value"] == pytest.approx(1.4)
    assert answer["t"] == qlathe.json("count", path)["total"]["t"]
    assert "min_singular = 1.38 was computed classically" in report["notes"]


def test_a_forecast_is_near_the_count(qlathe, program):
    text = """
        let s = adjoint(encode(v)) @ encode(a) @ encode(v)
        output guess = forecast(s, 0.01)
        output value = estimate(s, 0.01)
    """
    rng = np.random.default_rng(2)
    path = program(text, a=rng.normal(size=(8, 8)), v=rng.normal(size=8))
    guess = values(qlathe, path, "--output", "guess")["guess"]
    assert guess == pytest.approx(qlathe.json("count", path)["total"]["t"], rel=0.4)


def test_propagate_keeps_the_reference(qlathe, program):
    text = "output y = propagate(lambda t: eigvalsh([[t, 0], [0, 9]])[0], x, 0.1)"
    path = program("let x = estimate(encode([0.5]), 0.1)\n" + text)
    found = qlathe.json("run", path)["outputs"]["y"]
    assert (found["reference"], found["within"], found["confidence"]) == pytest.approx(
        (0.5, 0.1, 0.95)
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('checks.samples([[1, 2], [3, nan]], "x")', "row 1, column 1"),
        ('checks.samples("text", "x")', "in checks.samples, at <library>/checks.qla:"),
        ('checks.two_classes([0, 1, 2], "y", 3)', "two kinds of label"),
        ('promise("gap", 2, lambda: 1)', "gap = 2 is false"),
        ('promise("gap", none, lambda: none)', "too dear"),
        ("checks.sample(1)", "did you mean 'samples'"),
    ],
)
def test_errors_are_shown_at_the_users_call(qlathe, program, call, cause):
    result = qlathe.attempt("run", program(f"import checks\noutput y = {call}"))
    assert result.returncode == 2
    assert "program.qla:2:" in result.stderr
    assert cause in result.stderr


def test_a_saved_string_does_not_replace_the_data(qlathe, program):
    path = program("output text = format('{}', x)", x=[1, 2])
    data = path.with_name("x.npy")
    assert qlathe.attempt("run", path, "--save", f"text={data}").returncode == 2
    assert np.load(data).tolist() == [1, 2]
