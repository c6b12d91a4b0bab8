"""The module `kernels`, simulated from its gates, against NumPy."""

import json
from functools import reduce

import numpy as np
import pytest
from scipy.linalg import hadamard
from test_neural import check, layered_state, slopes

from library import assert_refused


def angle_state(x):
    return reduce(np.kron, [[np.cos(0.35 * t), np.sin(0.35 * t)] for t in x[::-1]])


def amplitude_state(x):
    return x / np.linalg.norm(x)


def entangling_state(x):
    n, v = len(x), 0.4 * x
    z = 1 - 2 * (np.arange(2**n)[:, None] >> np.arange(n) & 1)
    pairs = np.triu(np.outer(np.pi - v, np.pi - v), 1)
    phases = np.exp(-1j * (z @ v + np.einsum("ij,jk,ik->i", z, pairs, z)))
    layer = phases[:, None] * hadamard(2**n) / 2 ** (n / 2)
    return (layer @ layer)[:, 0]


MAPS = {
    "angle(0.7)": angle_state,
    "amplitude()": amplitude_state,
    "entangling(0.4)": entangling_state,
}


def fidelities(state, a, b):
    return np.abs(np.array([state(r) for r in a]).conj() @ np.array([state(r) for r in b]).T) ** 2


def check_entries(output, expected, within):
    assert np.allclose(output["reference"], expected)
    assert output["confidence"] >= 0.95 - 1e-9
    assert output["within"] <= within * np.sqrt(np.size(expected)) * (1 + 1e-9)
    assert np.abs(np.subtract(output["value"], expected)).max() <= within


def test_the_shared_program(qlathe, shared):
    path = shared / "programs" / "kernel.qla"
    expected = json.loads((shared / "programs" / "expected.json").read_text())["kernel"]
    check(qlathe.json("run", path)["outputs"]["similarity"], expected["similarity"], 0.01)
    assert qlathe.json("verify", path)["passed"]


@pytest.mark.parametrize("method", ["overlap", "swap"])
@pytest.mark.parametrize("name", MAPS)
def test_fidelity(qlathe, program, name, method):
    a, b = np.random.default_rng(0).normal(size=(2, 3))
    text = f"""import kernels
    output k = kernels.fidelity(kernels.{name}, a, b, 0.01, 0.999, "{method}")"""
    output = qlathe.json("run", program(text, a=a, b=b))["outputs"]["k"]
    check(output, fidelities(MAPS[name], [a], [b])[0, 0], 0.01)


def test_matrices_and_diagnostics(qlathe, program):
    rng = np.random.default_rng(1)
    x, others, labels = rng.normal(size=(7, 2)), rng.normal(size=(2, 2)), rng.integers(0, 3, 7)
    text = """import kernels
    let f = kernels.entangling(0.4)
    output K = kernels.matrix(f, x, 0.02)
    output k = kernels.matrix(f, x, 0.02, others)
    let spread = kernels.concentration(f, x, 0.02)
    output centre = spread.mean
    output deviation = spread.deviation
    output aligned = kernels.alignment(K, labels)
    output repaired = kernels.repaired([[1, 2], [2, 1]])
    output gaussian = kernels.classical(x, others, 2)"""
    outputs = qlathe.json("run", program(text, x=x, others=others, labels=labels))["outputs"]
    exact = fidelities(entangling_state, x, x)
    check_entries(outputs["K"], exact, 0.02)
    check_entries(outputs["k"], fidelities(entangling_state, x, others), 0.02)
    check(outputs["centre"], exact[np.triu_indices(7, 1)].mean(), 0.02)
    check(outputs["deviation"], exact[np.triu_indices(7, 1)].std(), 0.02)
    ideal = np.where(labels[:, None] == labels, 1, -1)
    check(outputs["aligned"], np.vdot(exact, ideal) / np.linalg.norm(exact) / 7, 0.1)
    assert np.allclose(outputs["repaired"]["value"], 1.5)
    distances = np.linalg.norm(x[:, None] - others, axis=2)
    assert np.allclose(outputs["gaussian"]["value"], np.exp(-(distances**2) / 8))


def test_projected_kernel(qlathe, program):
    x = np.random.default_rng(2).normal(size=(3, 2))
    text = """import kernels
    output k = kernels.projected(kernels.entangling(0.4), x[0], x[1], 0.05, gamma = 0.8)
    output K = kernels.matrix(kernels.entangling(0.4), x, 0.05, none, 0.95, "projected", 0.8)"""
    outputs = qlathe.json("run", program(text, x=x))["outputs"]
    squares = [entangling_state(row).reshape(2, 2) for row in x]
    reduced = np.array([[m @ m.conj().T, m.T @ m.conj()] for m in squares]).reshape(3, -1)
    exact = np.exp(-0.8 * np.linalg.norm(reduced[:, None] - reduced, axis=2) ** 2)
    check(outputs["k"], exact[0, 1], 0.05)
    check_entries(outputs["K"], exact, 0.05)


def test_alignment_climbs_its_exact_gradient(qlathe, program):
    rng = np.random.default_rng(3)
    x, w, labels = rng.normal(size=(3, 2)), rng.normal(size=16), np.array([0, 1, 0])
    text = """import kernels
    import neural
    import training
    let net = record(neural.layered(2, 2, 2), weights = w)
    output moved = kernels.align(net, x, labels, 1, 1e-4, none, training.sgd(1)).weights - w"""
    moved = qlathe.json("run", program(text, x=x, w=w, labels=labels))["outputs"]["moved"]["value"]

    def alignment(weights):
        table = fidelities(lambda row: layered_state(row, weights), x, x)
        return (
            np.sum(table * np.where(labels[:, None] == labels, 1, -1)) / 3 / np.linalg.norm(table)
        )

    assert np.allclose(moved, slopes(alignment, w), atol=1e-3)


@pytest.mark.parametrize(("prime", "generator", "bits"), [(23, 5, 2), (29, 2, 3)])
def test_discrete_log_kernel_is_the_overlap_of_intervals(qlathe, program, prime, generator, bits):
    logs = [3, 2**bits // 2 + 4, prime - 2]
    x = [pow(generator, k, prime) for k in logs]
    text = f"""import kernels
    output K = kernels.matrix(kernels.discrete_log({prime}, {generator}, {bits}), x, 0.02)"""
    intervals = [{(k + j) % (prime - 1) for j in range(2**bits)} for k in logs]
    exact = [[(len(a & b) / 2**bits) ** 2 for a in intervals] for b in intervals]
    check_entries(qlathe.json("run", program(text, x=x))["outputs"]["K"], exact, 0.02)


def test_the_classical_rival_is_shown(qlathe, program):
    text = "import kernels\noutput k = kernels.fidelity(kernels.angle(), [0, 1], [1, 3], 0.05)"
    (rival,) = qlathe.json("run", program(text), "--classical")["outputs"]["k"]["rivals"]
    assert rival["value"] == pytest.approx(np.exp(-2.5))


def test_the_examples(qlathe, examples):
    def values(name):
        outputs = qlathe.json("run", examples / f"{name}.qla")["outputs"]
        return {key: output["value"] for key, output in outputs.items()}

    tour, trained = values("kernels"), values("kernels_trainable")
    assert abs(tour["by_overlap"] - tour["by_swap_test"]) <= 0.02
    assert tour["spread"][1] < tour["spread"][0] / 2
    assert trained["after"] > trained["before"] + 0.3
    expected = (1 - np.arange(5) / 4) ** 2
    assert np.allclose(values("kernels_discrete_log")["from_one"], expected, atol=0.01)


def test_a_class_between_two_others_wins_its_votes(qlathe, program):
    x = np.array([-2.1, -1.9, -0.1, 0.1, 1.9, 2.1])
    text = """import svm
    let model = svm.fit_classes(outer(x, x), [7, 7, -3, -3, 4, 4], gamma = 10)
    output labels = map(lambda point: svm.vote(model, point * x, 0.1), [-1.6, 0.4, 1.5])"""
    report = qlathe.json("run", program(text, x=x), "--after", "estimation")
    assert report["outputs"]["labels"]["value"] == [7, -3, 4]


def test_iris(qlathe, examples, shared):
    data = shared / "corpus" / "data" / "sklearn" / "iris.csv"
    run = qlathe.json(
        "run", examples / "kernels_iris.qla", "--set", f"data={data}", "--after", "estimation"
    )
    assert run["outputs"]["held_back_accuracy"]["value"] >= 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("kernels.angle(), [1, 2], [1, 2, 3]", "2 features cannot be compared with rows of 3"),
        ("kernels.angle(), ones(63), ones(63)", "63 features do not fit"),
        ("kernels.angle(), [1, nan], [1, 2]", "no finite number"),
        ("kernels.entangling(), [1j, 2], [1, 2]", "a complex feature does not fit"),
        ("kernels.amplitude(), [0, 0], [1, 2]", "a row of zeros does not fit"),
        ("lambda x: ry(x[0]), [1], [2]", "must return a state"),
        ("encode, [1, 1], [0, 1]", "has the norm 1.41"),
        ("kernels.discrete_log(21, 2, 2), [1], [2]", "21 is no prime"),
        ("kernels.discrete_log(23, 2, 2), [1], [2]", "do not reach every number"),
        ("kernels.discrete_log(23, 5, 2), [1], [23]", "from 1 to 22"),
    ],
)
def test_features_that_do_not_fit_are_refused(qlathe, program, arguments, cause):
    text = f"import kernels\noutput k = kernels.fidelity({arguments}, within = 0.1)"
    assert_refused(qlathe, program(text), cause, line=2)
