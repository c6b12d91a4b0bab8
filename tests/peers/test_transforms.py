"""The transforms, simulated from their gates and compared with NumPy and SciPy."""

from functools import reduce

import numpy as np
import pytest
import scipy.io
from scipy.linalg import expm, logm

PAULIS = {"I": np.eye(2), "X": np.array([[0, 1], [1, 0]]), "Z": np.diag([1, -1])}


def pauli(letters):
    return reduce(np.kron, [PAULIS[letter] for letter in letters])


def polynomial_example():
    h = np.array([[0.6, 0.3, 0], [0.3, -0.4, 0.2], [0, 0.2, 0.1]])
    v = np.array([0.8, 0.36, 0.48])
    return {"value": v @ (0.5 * np.eye(3) - h + 0.5j * h @ h + 2 * h @ h @ h) @ v}


def functions_example():
    x = np.array([[1, 0.2], [0.4, -0.9], [-0.3, 0.5]])
    u, v = np.array([0.6, 0, 0.8]), np.array([0.8, 0.6])
    ridge = x @ np.linalg.inv(x.T @ x + 0.5 * np.eye(2))
    return {"logarithm": v @ logm(x.T @ x) @ v, "ridge": u @ ridge @ v}


def ising_example():
    h = -pauli("ZZI") - pauli("IZZ") - 0.7 * sum(map(pauli, ["XII", "IXI", "IIX"]))
    levels, states = np.linalg.eigh(h)
    weights = expm(-0.8 * h)
    return {
        "echo": expm(-2j * h)[0, 0],
        "low_weight": np.sum(states[0, levels < -2] ** 2),
        "correlation": np.trace(weights @ pauli("ZIZ")) / np.trace(weights),
    }


def least_squares_example():
    x = np.array([[1, -1], [1, -0.5], [1, 0], [1, 0.4], [1, 1.2]])
    y = np.array([-0.9, -0.2, 0.1, 0.6, 1.3])
    line = np.linalg.pinv(x) @ y
    shrunk = np.linalg.solve(x.T @ x + 0.5 * np.eye(2), x.T @ y)
    return {"plain": line[1], "shrunk": shrunk[1], "share": line[1] / np.linalg.norm(line)}


def fourier_example():
    return {"coefficient": np.fft.ifft(np.cos(0.7 * np.arange(16)) / 3, norm="ortho")[2]}


def number(value):
    return complex(value["re"], value["im"]) if isinstance(value, dict) else value


def expect_outputs(outputs, expected):
    assert outputs.keys() == expected.keys()
    for name, output in outputs.items():
        assert abs(number(output["reference"]) - expected[name]) < 1e-7, name
        assert abs(number(output["value"]) - expected[name]) <= output["within"], name


def program(tmp_path, text):
    path = tmp_path / "program.qla"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "expected",
    [polynomial_example, functions_example, ising_example, least_squares_example, fourier_example],
)
def test_example(qlathe, examples, expected):
    path = examples / expected.__name__.replace("_example", ".qla")
    expect_outputs(qlathe.json("run", path)["outputs"], expected())


H = np.array([[1, 0.5, 0], [0.5, -0.7, 0.3], [0, 0.3, 0.4]])
RANK_TWO = np.array([[1, 2, 3], [2, 4, 6], [1, 0, -1]])
NOISY = RANK_TWO + np.diag([0, 1e-2, 0])
SHEAR = np.array([[0.2, 0.6], [0, 0.3]])
PRELUDE = f"""
let H = encode({H.tolist()})
let shear = encode({SHEAR.tolist()})
def reciprocal(x) {{ return 1 / x }}
def wave(x) {{ return exp(1j * x) }}
def step(x) {{ if x > 0.9 {{ return 1 }} else {{ return 0 }} }}
"""


def of_h(f):
    levels, states = np.linalg.eigh(H)
    return states @ np.diag(f(levels)) @ states.T


@pytest.mark.parametrize(
    ("expression", "matrix"),
    [
        ("apply(abs, H)", of_h(np.abs)),
        ("apply(reciprocal, H)", np.linalg.inv(H)),
        ("(polynomial(0 * H, [2, 1]) + apply(wave, 0 * H))", 3 * np.eye(3)),
        ("apply(wave, H)", expm(1j * H)),
        (
            "apply_singular(lambda s: s * exp(9j * s * s), H)",
            of_h(lambda x: x * np.exp(9j * x * x)),
        ),
        ("apply_singular(lambda s: exp(9j * s * s), H)", of_h(lambda x: np.exp(9j * x * x))),
        ("project(H, 0, 1)", of_h(lambda x: (x > 0) & (x < 1))),
        ("gibbs(H, -1.5)", expm(1.5 * H) / np.trace(expm(1.5 * H))),
        ("amplify(evolve(H, 1), 1, 1)", expm(-1j * H)),
        ("inverse(H @ adjoint(H))", np.linalg.inv(H @ H)),
        (f"inverse(encode({RANK_TWO.tolist()}), cutoff = 0)", np.linalg.pinv(RANK_TWO)),
        (f"inverse(encode({NOISY.tolist()}), cutoff = 0.1)", np.linalg.pinv(NOISY, rcond=0.01)),
    ],
)
def test_transform(qlathe, tmp_path, expression, matrix):
    u, v = np.random.default_rng(1).normal(size=(2, len(matrix))).round(2)
    scalar = f"adjoint(encode({u.tolist()})) @ {expression} @ encode({v.tolist()})"
    path = program(tmp_path, f"{PRELUDE}output x = estimate({scalar}, 0.005, confidence = 0.9999)")
    expect_outputs(qlathe.json("run", path)["outputs"], {"x": u @ matrix @ v})


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("evolve(shear, 1)", "must be Hermitian"),
        ("polynomial(shear, [0, 1])", "must be Hermitian"),
        ("gibbs(encode([1, 2]), 1)", "must be Hermitian"),
        ("polynomial(H, [1, nan])", "must be finite"),
        ("polynomial(H, [0, 1], max_eigenvalue = 1)", "max_eigenvalue = 1 is false"),
        ("project(H, 0, 1, gap = 0.5)", "gap = 0.5 is false"),
        ("project(H, 1, 0)", "at most"),
        ("amplify(encode([3, 4]), min_norm = 6)", "min_norm = 6 is false"),
        ("apply(step, H)", "jumps"),
        ("apply(reciprocal, encode([[1, 1], [1, 1]]))", "error"),
        ("apply_singular(exp, encode([[1, 1], [1, 1]]))", "f(0) must be 0"),
        ("apply(exp, identity(2**20))", "too dear"),
        ("inverse(encode([[1, 2], [2, 4]]))", "cutoff"),
        ("qft(12)", "power of two"),
        ("gibbs(z, 10, min_eigenvalue = -10)", "lost in rounding"),
        ("amplify(apply(lambda t: exp(-5 * t), z, -10, 1) @ encode([1, 1]))", "cannot be met"),
    ],
)
def test_refusal(qlathe, tmp_path, expression, message):
    result = qlathe.attempt(
        "count", program(tmp_path, f"{PRELUDE}output x = circuit({expression}, 0.01)")
    )
    assert result.returncode == 2
    assert message in result.stderr


def test_promises_are_listed(qlathe, tmp_path):
    computed = qlathe(
        "count", program(tmp_path, f"{PRELUDE}output x = circuit(project(H, 0, 1), 0.01)")
    )
    gap = np.floor(1000 * (np.linalg.eigvalsh(H)[-1] - 1)) / 1000
    assert f"gap = {gap} in project was computed classically" in computed
    large = "output x = circuit(amplify(0.5 * uniform(2**30), min_norm = 0.4), 0.01)"
    assert "min_norm = 0.4 in amplify is declared, and was not checked" in qlathe(
        "count", program(tmp_path, large)
    )


@pytest.mark.parametrize(("shift", "beta"), [(-999.01, 7), (-9999.01, 1), (9999.01, -3)])
def test_a_gibbs_state_does_not_depend_on_a_shift(qlathe, tmp_path, shift, beta):
    state = f'gibbs(pauli_sum([[{shift}, "I"], [1, "Z"]]), {beta}, min_trace = 1)'
    scalar = f"adjoint(basis(1, 2)) @ {state} @ basis(1, 2)"
    path = program(tmp_path, f"output x = estimate({scalar}, 0.05, confidence = 0.9999)")
    expect_outputs(qlathe.json("run", path)["outputs"], {"x": 1 / (1 + np.exp(-2 * beta))})


def test_computed_bounds_stay_near_a_narrow_spectrum(qlathe, program):
    path = program("""
        output root = entries(apply(lambda t: sqrt(t - 999.2), encode(diag([999.5, 1000.5]))))
        output cut = entries(inverse(encode(diag([2, 1.009, 1.001])), cutoff = 1.005))""")
    outputs = qlathe.json("run", path)["outputs"]
    assert np.allclose(outputs["root"]["value"], np.diag(np.sqrt([0.3, 1.3])))
    assert np.allclose(outputs["cut"]["value"], np.diag([1 / 2, 1 / 1.009, 0]))


def test_a_narrow_filter_is_not_taken_for_even(qlathe, program):
    left, _, right = np.linalg.svd(np.random.default_rng(2).normal(size=(3, 3)))
    text = "output o = entries(apply_singular(lambda s: max(0, 1 - 4 * abs(s - 1.3)), encode(A)))"
    path = program(text, A=left @ np.diag([4, 1.3, 0.5]) @ right)
    found = qlathe.json("run", path)["outputs"]["o"]["value"]
    assert np.allclose(found, np.outer(left[:, 1], right[1]), atol=1e-6)


def test_a_function_that_cancels_within_itself_is_tabulated(qlathe, program):
    text = "output o = entries(apply(lambda t: 1 - cos(t), encode(diag([1e-3, 1e-2]))))"
    found = qlathe.json("run", program(text))["outputs"]["o"]["value"]
    assert np.allclose(np.diag(found), 2 * np.sin([5e-4, 5e-3]) ** 2, rtol=1e-6, atol=0)


@pytest.mark.parametrize(
    ("expression", "diagonal"),
    [
        ("apply(exp, H, -1, 100)", np.exp([0.3, 0.7])),
        ("apply(lambda t: t**-8, H, 1e-3, 1)", np.array([0.3, 0.7]) ** -8),
        ("apply_singular(lambda s: s**9, H, 0, 1e3)", np.array([0.3, 0.7]) ** 9),
        ("apply(lambda t: exp(-1e3 * (t - 0.5)**2), H)", np.exp([-40, -40])),
        ("apply(lambda t: exp(-1e14 * (t - 0.3)**2), H, -1, 1)", [1, 0]),
        ("apply(lambda t: sin(t - 0.3) / (t - 0.3), H, -1, 1, 0)", [1, np.sin(0.4) / 0.4]),
    ],
)
def test_a_function_is_right_at_the_eigenvalues(qlathe, program, expression, diagonal):
    path = program(f"let H = encode(diag([0.3, 0.7]))\noutput o = entries({expression})")
    found = qlathe.json("run", path)["outputs"]["o"]["value"]
    assert np.allclose(found, np.diag(diagonal), rtol=1e-9, atol=0)


def test_a_narrow_peak_on_an_eigenvalue_is_not_compiled_away(qlathe, program):
    peak = "apply(lambda t: 1 + exp(-1e12 * (t - 0.3)**2), encode(diag([0.3, 0.7])), -1, 1)"
    counts = qlathe.json("count", program(f"output o = circuit({peak}, 0.01)"))
    assert counts["total"]["t"] > 1e6  # By Bernstein's inequality, the degree alone is about that.


def test_an_accuracy_out_of_reach_names_its_cause(qlathe, shared, tmp_path):
    kink = "output x = circuit(apply(sqrt, encode([[1, 1], [1, 1]])), 1e-9)"
    assert "kink" in qlathe.attempt("count", program(tmp_path, kink)).stderr
    longley = f'let X = encode(read("{shared}/corpus/data/statsmodels/longley.csv")[:, 2:8])\n'
    counted = program(tmp_path, f"{longley}output x = circuit(inverse(X), 1e-3)")
    assert qlathe.json("count", counted)["total"]["t"] > 1e8
    normal = program(tmp_path, f"{longley}output x = circuit(inverse(adjoint(X) @ X), 1e-9)")
    assert "condition number" in qlathe.attempt("count", normal).stderr


def test_a_loose_error_gets_a_short_fit_of_a_steep_function(qlathe, tmp_path):
    # The best polynomial of degree d is about 1 / sqrt(d) from the root of |x|.
    path = program(tmp_path, "output x = circuit(apply(sqrt, encode([[1, 1], [1, 1]])), 0.1)")
    assert qlathe.json("count", path)["total"]["t"] < 10_000


@pytest.mark.parametrize(("time", "factors"), [(2, 5), (-300, 3)])
def test_evolutions_are_multiplied_at_alpha_one(qlathe, tmp_path, time, factors):
    scalar = " @ ".join(["adjoint(basis(0, 3))", *["U"] * factors, "basis(1, 3)"])
    text = f"let U = evolve(H, {time})\noutput x = estimate({scalar}, 0.01, confidence = 0.9999)"
    path = program(tmp_path, PRELUDE + text)
    assert qlathe.json("count", path)["circuits"][0]["alpha"] < 1.1
    wanted = expm(-1j * time * factors * H)[0, 1]
    expect_outputs(qlathe.json("run", path)["outputs"], {"x": wanted})


def test_a_complex_function_has_the_alpha_of_its_modulus(qlathe, tmp_path):
    text = "output x = circuit(apply_singular(lambda s: exp(9j * s * s), H), 1e-3)"
    path = program(tmp_path, PRELUDE + text)
    assert qlathe.json("count", path)["circuits"][0]["alpha"] < 1.3
    assert qlathe.json("verify", path)["passed"]


def test_a_long_fit_runs_from_its_gates(qlathe, tmp_path):
    x = np.array([[1, 0.3], [2, 0.604], [-1, -0.295]])
    ridge = f"apply_singular(lambda s: 0.01 * s / (s * s + 1e-4), encode({x.tolist()}), 0)"
    scalar = f"adjoint(basis(2, 3)) @ {ridge} @ basis(1, 2)"
    path = program(tmp_path, f"output x = estimate({scalar}, 0.002, confidence = 0.9999)")
    wanted = 0.01 * x @ np.linalg.inv(x.T @ x + 1e-4 * np.eye(2))
    expect_outputs(qlathe.json("run", path)["outputs"], {"x": wanted[2, 1]})


def test_the_cost_of_a_fit_follows_its_steepness_to_any_degree(qlathe, tmp_path):
    def cost(width):
        f = f"lambda s: {width} * s / (s * s + {width}**2)"
        text = f"output x = circuit(apply_singular({f}, encode([[1, 1], [1, 1]])), 0.01)"
        functions = qlathe.json("count", program(tmp_path, text))["circuits"][0]["functions"]
        return sum(f["calls"] for f in functions if f["name"].startswith("qsvt_phase"))

    # Its poles make the terms fall by e for each 2 / width of them.
    for width in (1e-2, 1e-5, 1e-8):
        assert np.log(50) < cost(width) * width / 2 < 1.8 * np.log(50)


def test_the_solution_state_example(qlathe, examples):
    x = np.linalg.solve([[2, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, 1], [0, 0, 1, 0.8]], [1, 2, 2, 1])
    outputs = qlathe.json("run", examples / "solution_state.qla")["outputs"]
    assert outputs["length"]["value"] == pytest.approx(np.linalg.norm(x), rel=0.02)
    assert outputs["length"]["within"] <= 0.02 * np.linalg.norm(x)
    assert np.linalg.norm(outputs["direction"]["value"] - x / np.linalg.norm(x)) <= 0.05


def test_a_short_solution_is_found_by_reflection(qlathe, tmp_path):
    random = np.random.default_rng(2)
    left, _, right = np.linalg.svd(random.normal(size=(5, 5)) + 1j * random.normal(size=(5, 5)))
    a = left @ np.diag([1, 0.8, 0.5, 0.3, 0.03]) @ right
    x = random.normal(size=5)
    system = f"let A = encode({a.tolist()})\nlet b = encode({(a @ x).tolist()})\n"

    def entry_of(vector):
        scalar = f"adjoint(basis(1, 5)) @ amplify({vector})"
        return program(tmp_path, f"{system}output x = estimate({scalar}, 0.01, confidence = 0.999)")

    hidden = qlathe.json("count", entry_of("identity(5) @ inverse(A) @ b"))["total"]["t"]
    path = entry_of("inverse(A) @ b")
    assert qlathe.json("count", path)["total"]["t"] < hidden / 3
    expect_outputs(qlathe.json("run", path)["outputs"], {"x": x[1] / np.linalg.norm(x)})

    path = program(tmp_path, f"{system}output draws = sample(inverse(A) @ b, 4000)")
    assert qlathe.json("count", path)["circuits"][0]["repetitions"] < 1.5 * 4000
    draws = np.array(qlathe.json("run", path)["outputs"]["draws"]["value"], int)
    assert np.bincount(draws, minlength=5) / 4000 == pytest.approx(x**2 / (x @ x), abs=0.03)


def solve_program(tmp_path, matrix, size, within):
    scalar = f'adjoint(basis(0, {size})) @ inverse(encode(read("{matrix}"))) @ encode(ones({size}))'
    return program(tmp_path, f"output x = estimate({scalar}, {within}, confidence = 0.9999)")


def test_west0067_solves(qlathe, shared, tmp_path):
    matrix = shared / "corpus/data/matrices/west0067.mtx"
    solution = np.linalg.solve(scipy.io.mmread(matrix).toarray(), np.ones(67))
    outputs = qlathe.json("run", solve_program(tmp_path, matrix, 67, 0.05))["outputs"]
    expect_outputs(outputs, {"x": solution[0]})


def test_an_ill_conditioned_system_is_counted_but_not_solved(qlathe, shared, tmp_path):
    path = solve_program(tmp_path, shared / "corpus/data/matrices/LFAT5.mtx", 14, 1)
    assert qlathe.json("count", path)["total"]["t"] > 1e11
    assert "condition number" in qlathe.attempt("compile", path, "-o", tmp_path / "x.qasm").stderr
