"""The module `neural`, simulated from its gates, against NumPy."""

from functools import reduce

import numpy as np
import pytest
from scipy.linalg import expm

from library import assert_refused

PAULIS = {
    "I": np.eye(2),
    "X": np.array([[0, 1], [1, 0]]),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.diag([1, -1]),
}
CZ = np.diag([1, 1, 1, -1])


def pauli(letters):
    return reduce(np.kron, [PAULIS[letter] for letter in letters])


def rotation(letters, angle):
    return expm(-0.5j * angle * pauli(letters))


def layered_state(x, weights):
    """Two qubits and two layers."""
    angles = weights[:8] + weights[8:] * np.resize(x, 8)
    v = np.eye(4)[0]
    for k, angle in enumerate(angles):
        v = rotation(["IX", "IY", "XI", "YI"][k % 4], angle) @ (CZ @ v if k == 4 else v)
    return v


def expectation(v, observable):
    return (v.conj() @ observable @ v).real


def slopes(f, w):
    return np.array([(f(w + d) - f(w - d)) / 2e-6 for d in 1e-6 * np.eye(len(w))])


def check(output, expected, within):
    assert np.allclose(output["reference"], expected, atol=1e-6)
    assert output["within"] <= within * (1 + 1e-9)
    assert output["confidence"] >= 0.95 - 1e-9
    assert np.linalg.norm(np.subtract(output["value"], expected)) <= within


def test_sequence_is_the_product_of_its_steps(qlathe, program):
    rng = np.random.default_rng(0)
    a, m = rng.uniform(-7, 7, 5), rng.normal(size=(8, 8))
    text = """
    let U = sequence(["XYZ", on(cy, [2, 0], 3), "IYI", encode(m), "III", "YIX", ccx, "ZII"], a)
    output re = real(entries(U))
    output im = imag(entries(U))"""
    outputs = qlathe.json("run", program(text, a=a, m=m))["outputs"]
    cy = (pauli("III") + pauli("ZII") + pauli("IIY") - pauli("ZIY")) / 2
    ccx = np.eye(8)[[0, 1, 2, 7, 4, 5, 6, 3]]
    steps = [rotation("XYZ", a[0]), cy, rotation("IYI", a[1]), m, rotation("III", a[2])]
    steps += [rotation("YIX", a[3]), ccx, rotation("ZII", a[4])]
    got = np.array(outputs["re"]["value"]) + 1j * np.array(outputs["im"]["value"])
    assert np.allclose(got, reduce(np.matmul, steps[::-1]))


def test_prediction_and_gradient_of_a_layered_network(qlathe, program):
    rng = np.random.default_rng(1)
    x, w, m = rng.normal(size=3), rng.normal(size=16), rng.normal(size=(4, 4)) / 4
    text = """import neural
    let net = record(neural.layered(3, 2, 2, m + m.T), weights = w)
    output h = neural.predict(net, x, 0.02)
    output g = neural.gradient(net, x, 0.1)"""
    outputs = qlathe.json("run", program(text, x=x, w=w, m=m))["outputs"]

    def model(weights):
        return expectation(layered_state(x, weights), m + m.T)

    check(outputs["h"], model(w), 0.02)
    check(outputs["g"], slopes(model, w), 0.1)


def test_own_circuit_with_a_shared_weight_and_quantum_data(qlathe, program):
    rng = np.random.default_rng(2)
    x, w = rng.normal(size=4), rng.normal(size=2)
    text = """import neural
    let net = neural.network(["XY", cz, "IY", "ZX"], lambda x, w: [w[0], w[0] * w[1], sin(w[1])], w,
                             [pauli_sum([[1, "ZI"]]), pauli_sum([[0.5, "XX"], [1, "IZ"]])],
                             start = lambda x: encode(x / norm(x)))
    output h = neural.predict(net, x, 0.02)
    output g = neural.gradient(net, x, 0.05, observable = 1)"""
    path = program(text, x=x, w=w)
    outputs = qlathe.json("run", path)["outputs"]

    def model(w):
        v = rotation("IY", w[0] * w[1]) @ CZ @ rotation("XY", w[0]) @ x / np.linalg.norm(x)
        v = rotation("ZX", np.sin(w[1])) @ v
        return np.array([expectation(v, o) for o in (pauli("ZI"), pauli("XX") / 2 + pauli("IZ"))])

    check(outputs["h"], model(w), 0.02)
    check(outputs["g"], slopes(model, w)[:, 1], 0.05)
    assert qlathe.json("verify", path, "--output", "h", "--after", "encoding")["passed"]


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
def test_a_step_descends_the_exact_gradient(qlathe, program, loss):
    rng = np.random.default_rng(3)
    x, w = rng.normal(size=(3, 2)), rng.normal(size=16)
    y = rng.uniform(-1, 1, (3, 2)) if loss == "squared" else np.array([0, 1, 1])
    text = f"""import neural
    import training
    let net = neural.layered(2, 2, 2, [pauli_sum([[1, "IZ"]]), pauli_sum([[1, "XI"]])])
    output labels = neural.classify(record(net, weights = w), x, 0.01)
    net = neural.train(record(net, weights = w), x, y, 1, within = 1e-4, batch = none,
                       loss = "{loss}", optimizer = training.sgd(1))
    output moved = w - net.weights
    output losses = net.losses"""
    outputs = qlathe.json("run", program(text, x=x, y=y, w=w))["outputs"]

    def model(w):
        return np.array(
            [[expectation(layered_state(r, w), pauli(p)) for p in ("IZ", "XI")] for r in x]
        )

    def cost(w):
        h = model(w)
        if loss == "squared":
            return np.mean(np.sum((h - y) ** 2, axis=1))
        return np.mean(np.log(np.exp(4 * h).sum(axis=1)) - 4 * h[np.arange(3), y])

    assert outputs["labels"]["value"] == list(model(w).argmax(axis=1))
    assert np.allclose(outputs["losses"]["value"], cost(w), atol=3e-3)
    assert np.allclose(outputs["moved"]["value"], slopes(cost, w), atol=5e-3)


def test_gradient_variance_of_a_product_of_cosines(qlathe, program):
    """The slope of a product of n cosines has the variance 2**-n."""
    text = """import neural
    def variance(n) {
        let net = neural.network(map(lambda q: neural.pauli("Y", [q], n), range(n)), lambda x, w: w,
                                 zeros(n), pauli_sum([[1, neural.pauli("Z", range(n), n)]]))
        return neural.gradient_variance(net, [0], 0.01, draws = 800)
    }
    output v = map(variance, [1, 3])"""
    output = qlathe.json("run", program(text))["outputs"]["v"]
    assert np.allclose(output["value"], [1 / 2, 1 / 8], rtol=0.15)
    assert np.linalg.norm(np.subtract(output["value"], output["reference"])) <= output["within"]


def test_the_sine_is_learnt(qlathe, examples):
    outputs = qlathe.json("run", examples / "neural.qla")["outputs"]
    assert abs(outputs["prediction"]["value"] - 0.8 * np.sin(1)) < 0.1


def test_the_plateau_example_fades(qlathe, examples):
    (output,) = qlathe.json("run", examples / "neural_plateau.qla")["outputs"].values()
    assert output["value"][2] < output["value"][0] / 8


def test_iris(qlathe, examples, shared):
    data = shared / "corpus" / "data" / "sklearn" / "iris.csv"
    run = qlathe.json(
        "run", examples / "neural_iris.qla", "--set", f"data={data}", "--after", "estimation"
    )
    assert run["outputs"]["held_back_accuracy"]["value"] >= 0.9


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("neural.layered(5, 1, 2).weights", "5 features do not fit in 4 rotations"),
        ("neural.predict(neural.layered(2, 1, 1), [1, 2, 3], 0.1)", "3 entries, but there are 2"),
        ("neural.predict(neural.layered(2, 1, 1), [1, nan], 0.1)", "no finite number"),
        ("neural.layered(1, 1, 1, [[0, 1], [0, 0]]).weights", "not Hermitian"),
        (
            'neural.train(neural.layered(1, 1, 1), [1], [0], 1, loss = "cross_entropy")',
            "one observable for each class",
        ),
        ('entries(sequence(["X", "ZZ"], [1, 2]))', "sizes 2 and 4"),
        ('entries(sequence(["X"], [1, 2]))', "1 Pauli strings, but 2 angles"),
        ("neural.predict(neural.layered(1, 1, 1), [1j], 0.1)", "`x` must be real"),
        ("neural.train(neural.layered(1, 1, 1), [1], [1j], 1).weights", "`y` must be real"),
        ("neural.layered(1, 2, 1, [eye(4), eye(8)]).weights", "an observable has 8 rows"),
    ],
)
def test_bad_input_names_its_cause(qlathe, program, call, cause):
    assert_refused(qlathe, program(f"import neural\noutput o = {call}"), cause, line=2)
