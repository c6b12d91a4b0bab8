"""Training loops, and circuits that repeat with other angles."""

import json
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import ROOT
from scipy import stats

QUADRATIC = """
import training
param steps = 12
def slope(w, step) { return record(loss = sum(scale * w * w) / 2, gradient = scale * w) }
output w = training.minimize(slope, start, steps, training.%s).parameters
"""
START = np.array([[1.0, -2.0], [0.5, 3.0]])
SCALE = np.array([[1.0, 0.3], [2.0, 0.7]])

STATE = """
def state(a) { return cry(a[2]) @ kron(rx(a[1]), u(a[0], a[3], 1)) @ basis(0, 4) }
"""
READOUTS = {
    "real": 'estimate(adjoint(state(a)) @ pauli_sum([[1, "ZI"], [0.5, "YX"]]) @ state(a), 0.03)',
    "complex": "estimate(adjoint(basis(3, 4)) @ state(a), 0.03)",
    "norm": "estimate_norm(kron(adjoint(basis(1, 2)), identity(2)) @ state(a), 0.003)",
}


def looped(readout):
    return STATE + f"output values = map(lambda a: {READOUTS[readout]}, angles)"


def exact(readout, a):
    def ry(t):
        return np.array([[np.cos(t / 2), -np.sin(t / 2)], [np.sin(t / 2), np.cos(t / 2)]])

    x, y, z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
    low = np.diag([1, np.exp(1j * a[3])]) @ ry(a[0])[:, 0]
    high = np.array([np.cos(a[1] / 2), -1j * np.sin(a[1] / 2)])
    v = (np.kron(np.eye(2), np.diag([1, 0])) + np.kron(ry(a[2]), np.diag([0, 1]))) @ np.kron(
        high, low
    )
    return {
        "real": (v.conj() @ (np.kron(z, np.eye(2)) + 0.5 * np.kron(y, x)) @ v).real,
        "complex": v[3],
        "norm": np.linalg.norm(v[2:]),
    }[readout]


def numbers(entries):
    return np.array([complex(e["re"], e["im"]) if isinstance(e, dict) else e for e in entries])


def test_optimisers_follow_their_definitions(qlathe, program):
    w, velocity = START, 0
    for _ in range(12):
        velocity = 0.5 * velocity + SCALE * w
        w = w - 0.2 * velocity
    path = program(QUADRATIC % "sgd(0.2, momentum = 0.5)", start=START, scale=SCALE)
    assert np.allclose(qlathe.json("run", path)["outputs"]["w"]["value"], w)

    w, m, v = START, 0, 0
    for t in range(1, 13):
        m, v = 0.9 * m + 0.1 * SCALE * w, 0.999 * v + 0.001 * (SCALE * w) ** 2
        w = w - 0.1 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    result = qlathe.attempt(
        "run", program(QUADRATIC % "adam(0.1)", start=START, scale=SCALE), "--json"
    )
    assert np.allclose(json.loads(result.stdout)["outputs"]["w"]["value"], w)
    assert len(result.stderr.splitlines()) == 10
    assert re.search(r"training: step 12 of 12, loss \d", result.stderr)


def test_batches_cover_each_pass(qlathe, program):
    path = program("import training\noutput b = map(lambda s: training.batch(12, 4, s), range(6))")
    passes = np.reshape(qlathe.json("run", path)["outputs"]["b"]["value"], (2, 12))
    assert (np.sort(passes) == np.arange(12)).all()
    assert (passes[0] != passes[1]).any()


def test_resuming_gives_the_same_parameters(qlathe, program, tmp_path):
    path = program(QUADRATIC % "adam(0.1)", start=START, scale=SCALE)
    saved = tmp_path / "state.json"
    whole = qlathe.json("run", path)["outputs"]
    qlathe("run", path, "--checkpoint", saved, "--set", "steps=5")
    resumed = qlathe.json("run", path, "--checkpoint", saved)
    assert resumed["outputs"] == whole
    assert "'training' resumed after step 5" in resumed["notes"]
    assert qlathe.json("run", path, "--checkpoint", saved, "--set", "steps=0")["outputs"] == whole


def test_a_saved_output_does_not_replace_the_checkpoint(qlathe, program, tmp_path):
    path = program('checkpoint("a", [restore("a", [0])[0] + 1])\noutput text = "hello"')
    saved = tmp_path / "state.json"
    result = qlathe.attempt("run", path, "--checkpoint", saved, "--save", f"text={saved}")
    assert result.returncode == 2
    assert json.loads(saved.read_text())["states"]["a"][0]["values"] == [1]


def test_a_killed_training_leaves_a_whole_checkpoint(qlathe, program, tmp_path):
    path = program(QUADRATIC % "sgd(1e-6)", start=START, scale=SCALE)
    saved = tmp_path / "state.json"
    command = [ROOT / "build" / "qlathe", "run", path, "--checkpoint", saved, "--set", "steps=1e6"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
        while not saved.exists() and running.poll() is None:
            time.sleep(0.01)
        running.kill()
    assert running.returncode == -signal.SIGKILL
    step, weights, *_ = json.loads(saved.read_text())["states"]["training"]
    expected = START * (1 - 1e-6 * SCALE) ** step["values"][0]
    assert np.allclose(np.reshape(weights["values"], weights["shape"]), expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n", "no checkpoint"),
        ('{"format": "qlathe-checkpoint", "version": 1, "sta', "damaged"),
        ('{"format": "qlathe-checkpoint", "version": 2}', "version 2"),
        ('{"format": "qlathe-checkpoint", "version": 4294967297}', "version 4294967297"),
        ('{"format": "qlathe-checkpoint", "version": 1.5}', "plain digits, not 1.5"),
        ('{"format": "qlathe-checkpoint", "version": 1e18}', "plain digits, not 1e+18"),
        (
            '{"format": "qlathe-checkpoint", "version": 1,'
            ' "states": {"training": [{"shape": [2.5], "values": [1, 2]}]}}',
            "length of an array in this checkpoint must be plain digits, not 2.5",
        ),
        (
            '{"format": "qlathe-checkpoint", "version": 1,'
            ' "states": {"training": [{"shape": [2], "values": [1, 2]}]}}',
            "other shapes",
        ),
    ],
)
def test_a_wrong_checkpoint_is_refused_and_kept(qlathe, program, tmp_path, text, cause):
    saved = tmp_path / "state.json"
    saved.write_text(text)
    path = program(QUADRATIC % "adam()", start=START, scale=SCALE)
    result = qlathe.attempt("run", path, "--checkpoint", saved)
    assert result.returncode == 2
    assert cause in result.stderr
    assert saved.read_text() == text


@pytest.mark.parametrize("after", [[], ["--after", "estimation"]])
@pytest.mark.parametrize("readout", READOUTS)
def test_repeats_meet_their_accuracy(qlathe, program, readout, after):
    angles = np.random.default_rng(1).uniform(-3, 3, (150, 4))
    report = qlathe.json("run", program(looped(readout), angles=angles), *after)
    assert any(re.match(r"13\d readouts differ", note) for note in report["notes"])
    values = report["outputs"]["values"]
    expected = np.array([exact(readout, a) for a in angles])
    assert np.allclose(numbers(values["reference"]), expected)
    misses = np.abs(numbers(values["value"]) - expected) > values["within"] / np.sqrt(len(angles))
    assert misses.sum() <= 16


def test_the_law_draws_as_the_gates_do(qlathe, program):
    path = program(looped("real"), angles=np.tile([0.4, 1.1, 2.0, 0.7], (400, 1)))
    drawn = qlathe.json("run", path, "--after", "estimation")["outputs"]["values"]["value"]
    path = program(looped("real"), angles=[[0.4, 1.1, 2.0, 0.7]])
    simulated = [
        qlathe.json("run", path, "--after", "estimation", "--seed", seed)["outputs"]["values"][
            "value"
        ][0]
        for seed in range(80)
    ]
    assert stats.ks_2samp(drawn, simulated).pvalue > 1e-3


def test_repeats_are_emitted_and_counted_with_the_same_gates(qlathe, program, tmp_path):
    angles = np.random.default_rng(2).uniform(-3, 3, (12, 4))
    path = program(looped("real"), angles=angles)
    qlathe("compile", path, "--emit", "ir", "-o", f"{tmp_path}/out/")
    files = sorted((tmp_path / "out").iterdir())
    assert len(files) == 12
    counted = qlathe.json("count", path)
    assert [c["instances"] for c in counted["circuits"]] == [1] * 9 + [3]
    assert counted["total"]["t_worst"] == sum(
        qlathe.json("count", file)["total"]["t_worst"] for file in files
    )
    bodies = {
        re.sub(r"values_\d+", "", text[text.index("function @") :])
        for text in (file.read_text() for file in files if int(file.stem.split("_")[1]) >= 9)
    }
    assert len(bodies) == 1


def test_count_gives_a_step_and_the_whole(qlathe, tmp_path):
    path = tmp_path / "manual.qla"
    path.write_text((ROOT / "docs" / "training.md").read_text().split("```")[1].removeprefix("qla"))
    assert abs(qlathe.json("run", path)["outputs"]["lowest"]["reference"] + np.hypot(1, 0.5)) < 0.01
    counted = qlathe.json("count", path)
    (training,) = counted["trainings"]
    assert (training["steps"], training["step"]["circuits"]) == (40, 3)
    assert (training["whole"]["circuits"], counted["total"]["circuits"]) == (120, 121)
    assert 30 * training["step"]["t"] < training["whole"]["t"] <= 40 * training["step"]["t"]
    assert len(qlathe("count", path).splitlines()) < 50
    assert qlathe.json("verify", path, "--after", "encoding")["passed"]
