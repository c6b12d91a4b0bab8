"""Light cones, remembered states and remembered shapes must change no result."""

import json

import numpy as np
import pytest

IDEAL = ["--after", "estimation"]
LETTERS = {"X": [[0, 1], [1, 0]], "Y": [[0, -1j], [1j, 0]], "Z": [[1, 0], [0, -1]]}


def times(letters, v):
    v = v.reshape([2] * len(letters))
    for axis, letter in enumerate(letters):
        if letter != "I":
            v = np.moveaxis(np.tensordot(LETTERS[letter], v, (1, axis)), 0, axis)
    return v.ravel()


def state(strings, angles, start):
    v = np.zeros(2 ** len(strings[0]), complex)
    v[start] = 1
    for letters, angle in zip(strings, angles, strict=True):
        v = np.cos(angle / 2) * v - 1j * np.sin(angle / 2) * times(letters, v)
    return v


def local_strings(rng, qubits, count):
    pairs = ["".join(rng.choice(list("IXYZZ"), 2)) for _ in range(count)]
    return [(pair + "I" * rng.integers(qubits - 1)).rjust(qubits, "I") for pair in pairs]


@pytest.mark.parametrize(
    ("qubits", "count", "flags"), [(4, 6, []), (6, 16, IDEAL), (12, 90, IDEAL)]
)
def test_shifted_expectations_and_overlaps(qlathe, program, qubits, count, flags):
    rng = np.random.default_rng(qubits)
    strings, terms = local_strings(rng, qubits, count), local_strings(rng, qubits, 2)
    angles = rng.uniform(-3, 3, count) + np.eye(count)[np.r_[:6, rng.integers(count, size=8)]]
    text = f"""let prepare = lambda a: sequence({json.dumps(strings)}, a) @ basis(5, {2**qubits})
    let O = pauli_sum([[1, "{terms[0]}"], [0.5, "{terms[1]}"]])
    let states = map(prepare, angles)
    output means = map(lambda v: estimate(adjoint(v) @ O @ v, 0.05, 0.9999), states)
    output overlaps = map(lambda v: estimate_norm(adjoint(states[0]) @ v, 0.05, 0.9999), states)"""
    outputs = qlathe.json("run", program(text, angles=angles), *flags)["outputs"]
    states = [state(strings, a, 5) for a in angles]
    expected = {
        "means": [np.vdot(v, times(terms[0], v) + times(terms[1], v) / 2).real for v in states],
        "overlaps": [abs(np.vdot(states[0], v)) for v in states],
    }
    for name, wanted in expected.items():
        np.testing.assert_allclose(outputs[name]["reference"], wanted, atol=1e-12)
        np.testing.assert_allclose(outputs[name]["value"], wanted, atol=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_cancelling_outside_the_light_cone_keeps_the_operator(qlathe, program, seed):
    rng = np.random.default_rng(seed)
    strings, (term,) = local_strings(rng, 4, 40), local_strings(rng, 4, 1)
    angles = rng.uniform(-3, 3, 40)
    observable = [
        f'pauli_sum([[1, "{term}"]])',
        "on(h, [1], 4)",
        "on(encode([[1, 2], [3, 4]]), [2], 4)",
    ]
    text = f"""let U = sequence({json.dumps(strings)}, angles)
    output turned = circuit(adjoint(U) @ {observable[seed % 3]} @ U, 1e-3)"""
    assert qlathe.json("verify", program(text, angles=angles), *IDEAL)["passed"]


def test_a_shallow_network_costs_no_more_for_being_wide(qlathe, program):
    def report(command, qubits):
        text = f"""import neural
        let net = neural.layered(1, {qubits}, 2)
        let angles = concatenate([[0.3, 0.9, 1.4, 2.2], ones({2 * qubits - 4})])
        net = record(net, weights = concatenate([angles, angles, zeros({4 * qubits})]))
        output y = neural.predict(net, [0], 0.05)"""
        return qlathe.json(command, program(text))

    assert report("count", 40)["total"]["t"] < 2 * report("count", 2)["total"]["t"]
    wide, narrow = (report("run", qubits)["outputs"]["y"] for qubits in (40, 2))
    assert wide["reference"] == pytest.approx(narrow["reference"])
    assert abs(wide["value"] - narrow["reference"]) <= 0.05


def test_an_overlap_is_the_product_of_those_of_separate_qubits(qlathe, program):
    rng = np.random.default_rng(3)
    strings = ["XY", "ZX", "II", "IY"]
    placed = [("II" * k + letters).ljust(40, "I") for k in range(20) for letters in strings]
    a = rng.uniform(-3, 3, (20, 4))
    b = a + 0.1 * rng.normal(size=a.shape)
    text = f"""let prepare = lambda t: sequence({json.dumps(placed)}, t) @ basis(2**38, 2**40)
    output y = estimate(adjoint(prepare(a)) @ prepare(b), 0.05, 0.999)"""
    y = qlathe.json("run", program(text, a=a.ravel(), b=b.ravel()), *IDEAL)["outputs"]["y"]
    starts = [1] + 19 * [0]
    expected = np.prod(
        [np.vdot(state(strings, a[k], s), state(strings, b[k], s)) for k, s in enumerate(starts)]
    )
    assert complex(y["reference"]["re"], y["reference"]["im"]) == pytest.approx(expected)
    assert abs(complex(y["value"]["re"], y["value"]["im"]) - expected) <= 0.05


@pytest.mark.parametrize(
    ("scalar", "special"),
    [
        ("adjoint(ry(a[0]) @ zero) @ (ry(a[1]) @ zero)", [0.7, 0.7]),
        ("adjoint(zero) @ ry(a[0]) @ ry(a[1]) @ zero", [0.7, np.pi / 2 - 0.7]),
    ],
)
def test_angles_that_coincide_or_add_up_make_another_shape(qlathe, program, scalar, special):
    angles = np.vstack([np.random.default_rng(0).uniform(-3, 3, (12, 2)), special])
    text = f"let zero = basis(0, 2)\noutput v = map(lambda a: estimate({scalar}, 0.05), angles)"
    circuits = qlathe.json("count", program(text, angles=angles))["circuits"]
    assert [circuit["instances"] for circuit in circuits] == [1] * 9 + [3, 1]


def test_strings_of_z_gates_share_a_circuit(qlathe, program):
    v = np.random.default_rng(1).normal(size=16)
    v /= np.linalg.norm(v)
    pairs = 3 * [[i, j] for i in range(4) for j in range(i)]
    text = """let state = encode(v)
    let read = lambda pair: estimate(adjoint(state) @ on(kron(z, z), pair, 4) @ state, 0.03, 0.9999)
    output means = map(read, pairs)"""
    path = program(text, v=v, pairs=pairs)
    assert [c["instances"] for c in qlathe.json("count", path)["circuits"]] == [1] * 9 + [9]
    signs = 1 - 2 * (np.arange(16) >> np.arange(4)[:, None] & 1)
    expected = [v**2 @ (signs[i] * signs[j]) for i, j in pairs]
    report = qlathe.json("run", path)
    np.testing.assert_allclose(report["outputs"]["means"]["value"], expected, atol=0.03)
    assert any(note.startswith("6 readouts differ") for note in report["notes"])
