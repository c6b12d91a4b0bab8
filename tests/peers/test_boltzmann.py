"""The module `boltzmann`, simulated from its gates, against its definitions in NumPy."""

import functools
import itertools
import json
import re

import numpy as np
import pytest

from library import assert_refused

PAULIS = {"X": np.array([[0, 1], [1, 0]]), "Z": np.diag([1, -1])}


def configurations(n):
    return np.array(list(itertools.product([1, -1], repeat=n)))[:, ::-1]


def random_machine(n, seed):
    rng = np.random.default_rng(seed)
    w = np.triu(rng.normal(size=(n, n)) / 2, 1)
    return rng.normal(size=n) / 2, w + w.T


def gibbs(b, w):
    z = configurations(len(b))
    weights = np.exp(-z @ b - np.sum(z @ w * z, axis=1) / 2)
    return weights / weights.sum()


def symmetric(n, upper):
    w = np.zeros((n, n))
    w[np.triu_indices(n, 1)] = upper
    return w + w.T


def pauli(letter, qubits, n):
    factors = [PAULIS[letter] if q in qubits else np.eye(2) for q in reversed(range(n))]
    return functools.reduce(np.kron, factors)


def hamiltonian(values, n):
    terms = [pauli("Z", [i], n) for i in range(n)]
    terms += [pauli("Z", pair, n) for pair in itertools.combinations(range(n), 2)]
    terms += [pauli("X", [i], n) for i in range(n)]
    return -np.tensordot(values, terms, 1)


def function_of(f, hermitian):
    values, vectors = np.linalg.eigh(hermitian)
    return vectors * f(values) @ vectors.conj().T


def log_z(hermitian):
    return np.log(np.exp(-np.linalg.eigvalsh(hermitian)).sum())


def matching(row, n):
    return np.all(configurations(n)[:, : len(row)] == row, axis=1)


def differences(loss, values):
    return (
        np.array([loss(values + d) - loss(values - d) for d in 1e-5 * np.eye(len(values))]) / 2e-5
    )


def run(qlathe, program, text, *flags, **values):
    path = program("import boltzmann\nimport training\n" + text, **values)
    return qlathe.json("run", path, *flags)["outputs"]


def numbers(value):
    return np.array([x["re"] + 1j * x["im"] if isinstance(x, dict) else x for x in value])


def expect_within(output, exact, within):
    assert np.linalg.norm(np.subtract(output["reference"], exact)) < 1e-6
    assert np.linalg.norm(np.subtract(output["value"], exact)) <= within
    assert output["within"] <= within * (1 + 1e-9)


def test_the_shared_program(qlathe, shared):
    path = shared / "programs" / "boltzmann.qla"
    expected = json.loads((shared / "programs" / "expected.json").read_text())["boltzmann"]
    expect_within(qlathe.json("run", path)["outputs"]["correlation"], expected["correlation"], 0.02)
    qlathe("verify", path)


@pytest.mark.parametrize(("method", "n"), [("rejection", 7), ("annealing", 5)])
def test_each_preparation_reaches_the_gibbs_state(qlathe, program, method, n):
    b, w = random_machine(n, n)
    w *= 1.5
    text = f"""
    let psi = boltzmann.state(boltzmann.machine(b, w), boltzmann.{method}())
    output ideal = reshape(entries(psi), -1)
    output built = circuit(psi, error = 1e-4)
    output mean = boltzmann.magnetization(b, w, 2, 0.01, boltzmann.{method}())"""
    outputs = run(qlathe, program, text, b=b, w=w)
    assert numbers(outputs["ideal"]["value"]) == pytest.approx(np.sqrt(gibbs(b, w)), abs=1e-8)
    assert 0 < outputs["built"]["error"] <= 1e-4
    # One draw in 20 may miss, so the median of three is held to the bound.
    draws = [outputs["mean"]] + [
        run(qlathe, program, text, "--output", "mean", "--seed", seed, b=b, w=w)["mean"]
        for seed in (1, 2)
    ]
    median = sorted(draws, key=lambda draw: draw["value"])[1]
    expect_within(median, gibbs(b, w) @ configurations(n)[:, 2], 0.01)


def test_weights_whose_exponentials_overflow(qlathe, program):
    w = symmetric(3, [300, 0, -600])
    text = "output c = boltzmann.correlation(zeros(3), w, 0, 2, 0.01)"
    expect_within(run(qlathe, program, text, w=w)["c"], -1, 0.01)


def test_the_digitised_anneal_is_its_product_formula(qlathe, program):
    b, w = random_machine(3, 1)
    ising = np.diag(-np.log(gibbs(b, w)))
    field = -sum(pauli("X", [i], 3) for i in range(3))
    psi = np.ones(8) / np.sqrt(8)
    for done in (np.arange(4) + 0.5) / 4:
        for term in (done * ising, (1 - done) * field):
            psi = function_of(lambda e: np.exp(-0.5j * e), term) @ psi
    text = "output c = boltzmann.correlation(b, w, 0, 2, 0.01, boltzmann.digitised(2, 4))"
    exact = np.abs(psi) ** 2 @ np.diag(pauli("Z", [0, 2], 3))
    expect_within(run(qlathe, program, text, b=b, w=w)["c"], exact, 0.01)


@pytest.mark.parametrize(
    ("data", "method"), [("qram", "rejection"), ("qram", "annealing"), ("rows", "rejection")]
)
def test_the_gradient_of_a_general_machine(qlathe, program, data, method):
    b, w = random_machine(4, 2)
    rows = np.array([[1, -1], [1, 1], [1, -1]])

    def loss(values):
        p = gibbs(values[:4], symmetric(4, values[4:]))
        return -np.mean([np.log(p[matching(row, 4)].sum()) for row in rows])

    text = f"""
    let m = boltzmann.machine(b, w, visible = 2)
    output g = boltzmann.gradient(m, rows, 0.1, data = "{data}", method = boltzmann.{method}())
    output exact = boltzmann.exact_gradient(m, rows > 0)
    output chains = boltzmann.chain_gradient(m, rows, 6000, sweeps = 20)
    output loss = boltzmann.exact_loss(m, rows)"""
    outputs = run(qlathe, program, text, b=b, w=w, rows=rows)
    values = np.concatenate([b, w[np.triu_indices(4, 1)]])
    exact = differences(loss, values)
    expect_within(outputs["g"], exact, 0.1)
    assert outputs["exact"]["value"] == pytest.approx(exact, abs=1e-7)
    assert outputs["chains"]["value"] == pytest.approx(exact, abs=0.07)
    assert outputs["loss"]["value"] == pytest.approx(loss(values))


def test_a_restricted_machine_by_shots_and_by_divergence(qlathe, program):
    text = """
    let m = boltzmann.restricted(3, 2, seed = 3, scale = 0.6)
    let rows = array([[1, 1, 0], [0, 1, 0]])
    output w = m.w
    output exact = boltzmann.exact_gradient(m, rows)
    output shots = boltzmann.gradient(m, rows, shots = 10000)
    output in_qram = boltzmann.gradient(m, rows, shots = 10000, data = "qram")
    output divergence = boltzmann.contrastive_divergence(m, rows[array(range(6000)) % 2, :], 10)
    output drawn = boltzmann.generate(m, 4000)"""
    values = {name: np.array(x["value"]) for name, x in run(qlathe, program, text).items()}
    w = values["w"]
    assert np.count_nonzero(w[:3, 3:]) == 6
    assert np.count_nonzero(w) == 12
    for name in ("shots", "in_qram", "divergence"):
        assert values[name] == pytest.approx(values["exact"], abs=0.06)
    counts = np.bincount(((1 - values["drawn"]) // 2 @ [1, 2, 4]).astype(int), minlength=8)
    assert counts / 4000 == pytest.approx(gibbs(np.zeros(5), w).reshape(4, 8).sum(axis=0), abs=0.03)


def test_the_gradient_of_the_golden_thompson_bound(qlathe, program):
    values = np.random.default_rng(4).normal(size=5) / 2
    rows = np.array([[1], [-1], [1]])

    def bound(values):
        whole = hamiltonian(values, 2)
        clamped = [whole[np.ix_(matching(row, 2), matching(row, 2))] for row in rows]
        return log_z(whole) - np.mean([log_z(part) for part in clamped])

    text = """
    let m = boltzmann.with_parameters(boltzmann.restricted(1, 1, field = 1), values)
    output g = boltzmann.gradient(m, rows, within = 0.1)
    output exact = boltzmann.exact_gradient(m, rows)
    output loss = boltzmann.exact_loss(m, rows)"""
    outputs = run(qlathe, program, text, values=values, rows=rows)
    expect_within(outputs["g"], differences(bound, values), 0.1)
    assert outputs["exact"]["value"] == pytest.approx(differences(bound, values), abs=1e-7)
    p = np.diag(function_of(np.exp, -hamiltonian(values, 2)))
    loss = -np.mean([np.log(p[matching(row, 2)].sum() / p.sum()) for row in rows])
    assert outputs["loss"]["value"] == pytest.approx(loss)


def test_the_gradient_of_the_relative_entropy(qlathe, program):
    rng = np.random.default_rng(5)
    values, root = rng.normal(size=5) / 2, rng.normal(size=(4, 4))
    root /= np.linalg.norm(root)
    rho = root.T @ root

    def entropy(values):
        whole = hamiltonian(values, 2)
        return np.trace(rho @ (function_of(np.log, rho) + whole)) + log_z(whole)

    text = """
    let m = boltzmann.with_parameters(boltzmann.general(2, field = 1), values)
    let target = encode(reshape(root, -1))
    output g = boltzmann.gradient(m, target, within = 0.1)
    output loss = boltzmann.exact_loss(m, target)"""
    outputs = run(qlathe, program, text, values=values, root=root)
    expect_within(outputs["g"], differences(entropy, values), 0.1)
    assert outputs["loss"]["value"] == pytest.approx(entropy(values))


def test_a_gradient_all_at_once(qlathe, examples):
    path = examples / "boltzmann_together.qla"
    exact = differences(lambda v: log_z(hamiltonian(v, 1)) + v[0], np.array([0.6, -0.9]))
    expect_within(qlathe.json("run", path)["outputs"]["gradient"], exact, 0.8)
    assert len(qlathe.json("count", path)["circuits"]) == 1


def test_training_by_amplitude_estimation_descends(qlathe, program):
    text = """
    let start = boltzmann.machine([0, 0], [[0, 0.2], [0.2, 0]])
    let m = boltzmann.train(start, [[1, 1], [1, 0], [1, 1]], 2, training.sgd(0.5), within = 0.01)
    output values = boltzmann.parameters(m)"""
    features = np.column_stack([configurations(2), configurations(2).prod(axis=1)])
    values = np.array([0, 0, 0.2])
    for _ in range(2):
        values -= 0.5 * ([1, 1 / 3, 1 / 3] - gibbs(values[:2], symmetric(2, values[2:])) @ features)
    assert run(qlathe, program, text)["values"]["value"] == pytest.approx(values, abs=0.01)


def test_bars_and_stripes(qlathe, examples):
    flags = ["--set", "hidden=4", "--set", "steps=30", "--set", "rate=0.2", "--classical"]
    outputs = qlathe.json("run", examples / "boltzmann_bars.qla", *flags)["outputs"]
    assert outputs["loss"]["value"] <= 1.1 * outputs["loss"]["rivals"][0]["value"]
    assert outputs["loss"]["value"] < 0.7 * 9 * np.log(2)


def test_a_planted_hamiltonian_is_recovered(qlathe, examples):
    outputs = qlathe.json("run", examples / "boltzmann_quantum.qla", "--set", "steps=8")["outputs"]
    planted = outputs["planted_parameters"]["value"]
    assert outputs["found_parameters"]["value"] == pytest.approx(planted, abs=0.05)
    assert outputs["loss_after"]["value"] < outputs["loss_before"]["value"] - 0.02


def test_the_rivals_of_a_correlation(qlathe, program):
    b, w = random_machine(4, 6)
    text = "output c = boltzmann.correlation(b, w, 1, 3, 0.05)"
    rivals = run(qlathe, program, text, "--classical", b=b, w=w)["c"]["rivals"]
    exact = gibbs(b, w) @ np.diag(pauli("Z", [1, 3], 4))
    assert [rival["value"] for rival in rivals] == pytest.approx([exact, exact], abs=0.07)


@pytest.mark.parametrize("method", ["annealing(1e-3, 20)", "rejection(14)"])
def test_sixty_spins_compile(qlathe, program, tmp_path, method):
    path = program(f"""
    import boltzmann
    let m = boltzmann.general(60, scale = 0.02)
    output c = boltzmann.correlation(m.b, m.w, 0, 59, 0.02, boltzmann.{method})""")
    report = qlathe.json("count", path)
    assert 60 < report["total"]["qubits"] < 600
    assert any("was not checked" in note for note in report["notes"])
    qlathe("compile", path, "-o", tmp_path / "machine.qasm")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("gradient(m, [[0.5, 1]], 0.1)", "must be binary"),
        ("gradient(m, [[0, 1], [-1, 1]], 0.1)", "must be binary"),
        ("gradient(m, [[0, 1, 1]], 0.1)", "there are 2 visible spins"),
        ("gradient(m, [[0, 1]])", "either `within` or `shots`"),
        ("gradient(m, basis(0, 4), 0.1)", "can learn a state"),
        ("gradient([1, 2], [[0, 1]], 0.1)", "must come from boltzmann.machine"),
        ("correlation([0, 0, 0], eye(2), 0, 1, 0.1)", "there are 3 biases"),
        ("correlation([0, 1j], 1 - eye(2), 0, 1, 0.1)", "must be real"),
        ("correlation(m.b, m.w, 0, 3, 0.1)", "from 0 to 2"),
        (
            "correlation(m.b, m.w, 0, 1, 0.1, boltzmann.rejection(1e-3))",
            "log_kappa = 0.001 is false",
        ),
        ("correlation(m.b, m.w, 0, 1, 0.1, boltzmann.cooling())", "other kind of machine"),
        ("correlation(zeros(30), 1 - eye(30), 0, 1, 0.1, boltzmann.rejection(99))", "proposals"),
        ("correlation(zeros(30), 1 - eye(30), 0, 1, 0.1)", "too dear to compute"),
    ],
)
def test_bad_input(qlathe, program, call, cause):
    text = f"import boltzmann\nlet m = boltzmann.restricted(2, 1)\noutput y = boltzmann.{call}"
    assert_refused(qlathe, program(text), cause, line=3)


@pytest.mark.parametrize(
    ("w", "cause"),
    [([[0, 1], [0.5, 0]], "must be symmetric"), (1 - np.eye(2), "gap = 0.9 is false")],
)
def test_what_a_built_in_refuses_is_placed_at_the_call(qlathe, program, w, cause):
    text = """import boltzmann
    output y = boltzmann.correlation([0, 0], w, 0, 1, 0.1, boltzmann.annealing(gap = 0.9))"""
    result = qlathe.attempt("run", program(text, w=w))
    assert result.returncode == 2
    assert re.search(f"program.qla:3:.*{cause}", result.stderr)


def test_the_gradient_of_sixty_spins_is_counted_on_few_circuits(qlathe, program):
    text = """import boltzmann
    output g = boltzmann.gradient(boltzmann.restricted(48, 12, scale = 0.02), eye(48), 0.5,
                                  method = boltzmann.annealing(gap = 0.002, variance = 3))"""
    counted = qlathe.json("count", program(text))
    assert counted["total"]["circuits"] == 60 + 48 * 12
    assert len(counted["circuits"]) <= 12
