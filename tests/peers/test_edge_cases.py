"""Small inputs on which compilers of this kind go wrong, each with its right value.

Some cases need more than a command shows, and are tested in C++:

- phase factors at high degree: QsvtPhases.ReproduceAFastCosine;
- tables with no address bits or one word throughout: Lookup.ConstantAndLinearTablesNeedNoTGate;
- when a tiny rotation may be dropped: Synthesis.TinyRotationIsDroppedExactlyWhenItMayBe.
"""

import re
from collections import Counter

import numpy as np
import openqasm3
import pyqir
import pytest
from classical import as_array, evaluate
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.quantum_info import Operator, Statevector
from test_estimate import hardware_file
from test_qir import load_with_pyqir, profile_of, run_with_peer

LEVELS = ["-O0", "-O1", "-O2", "-O3"]
CLIFFORD_T = {"x", "y", "z", "h", "s", "sdg", "t", "tdg", "cx", "cz", "swap"}


@pytest.fixture
def qasm(tmp_path):
    """Writes OpenQASM 2 on a register `q`; returns its path."""

    def write(qubits, lines):
        path = tmp_path / "circuit.qasm"
        path.write_text(f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{qubits}];\n{lines}\n')
        return path

    return write


def compiled(qlathe, path, *flags):
    """What Qiskit loads of the compiled file, which must be Clifford+T."""
    circuit = qasm3.loads(qlathe("compile", path, "--flat", "--unitary", *flags))
    assert set(circuit.count_ops()) <= CLIFFORD_T | {"measure"}
    return circuit


def probabilities(circuit, qubits):
    return Statevector(circuit.remove_final_measurements(inplace=False)).probabilities(qubits)


def t_count(circuit):
    return circuit.count_ops().get("t", 0) + circuit.count_ops().get("tdg", 0)


def assert_frequencies(counts, expected, error=0):
    """Within five deviations of the given chance of each outcome."""
    shots = sum(counts.values())
    for outcome, chance in expected.items():
        deviation = np.sqrt((chance * (1 - chance) + error) / shots)
        assert counts.get(outcome, 0) / shots == pytest.approx(chance, abs=5 * deviation + error)


def assert_outputs(qlathe, path, **expected):
    outputs = qlathe.json("run", path)["outputs"]
    for name, value in expected.items():
        output = outputs[name]
        np.testing.assert_allclose(as_array(output["reference"]), value, atol=1e-9)
        assert np.linalg.norm(as_array(output["value"]) - value) <= output["within"]


def test_negative_irrational_eigenvalues_keep_their_signs(qlathe, program):
    path = program("""
        let x = inverse(encode([[-3, 1], [1, -2]])) @ encode([1, 2])
        output solution = tomography(x, within = 0.01, confidence = 0.9999)
        output length = estimate_norm(x, within = 0.01, confidence = 0.9999)
        output state = tomography(amplify(x), within = 0.01, confidence = 0.9999)""")
    state = [-0.4961389384, -0.8682431421]
    assert_outputs(qlathe, path, solution=[-0.8, -1.4], length=1.6124515497, state=state)


@pytest.mark.parametrize("flags", [[], ["--flat"], ["--emit", "qasm2"]])
def test_an_exported_solution_says_where_it_is_and_what_success_is(qlathe, program, flags):
    path = program(
        "output x = circuit(inverse(encode([[-3, 1], [1, -2]])) @ encode([1, 2]), error = 0.3)"
    )
    text = qlathe("compile", path, *flags)
    assert re.search(r"^(qubit\[1\] sys|qreg sys\[1\]);", text, re.M)
    comments = " ".join(re.findall(r"^// (.*)", text, re.M))
    assert "sys" in comments and "|0>" in comments


def test_a_padded_system_is_neither_singular_nor_transposed(qlathe, program):
    a = np.array([[2, 1, 0], [0, 1, -1], [1, 0, 3]])
    path = program(f"""
        let x = inverse(encode({a.tolist()})) @ encode([0, -3, 7])
        output solution = tomography(x, within = 0.02, confidence = 0.9999)
        output padded = circuit(x, error = 1e-3)""")
    assert_outputs(qlathe, path, solution=[0.4, -0.8, 2.2])
    result = qlathe.json("run", path, "--output", "padded")
    assert result["outputs"]["padded"]["error"] <= 1e-3  # Measured with the padding.
    least = float(re.search(r"min_singular = ([\d.]+)", " ".join(result["notes"]))[1])
    assert np.linalg.norm(a, 2) / least == pytest.approx(5.187, rel=1e-3)


@pytest.mark.parametrize(
    ("polynomial", "matrix"),
    [
        ("16 * x**5 - 20 * x**3 + 5 * x", [[0.01568, -0.6096], [-0.43776, -0.15888]]),
        ("2 * x**2 - 1", [[-0.92, 0.24], [0.24, -0.1]]),
        ("x", [[0.2, 0.6], [0, 0.3]]),
    ],
)
def test_singular_values_are_not_eigenvalues(qlathe, program, polynomial, matrix):
    path = program(f"""
        let B = apply_singular(lambda x: {polynomial}, encode([[0.2, 0.6], [0, 0.3]]))
        output left = tomography(B @ basis(0, 2), within = 0.005, confidence = 0.9999)
        output right = tomography(B @ basis(1, 2), within = 0.005, confidence = 0.9999)""")
    assert_outputs(qlathe, path, left=np.array(matrix)[:, 0], right=np.array(matrix)[:, 1])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("gate", "chance"), [("t", 0.8535533906), ("tdg", 0.1464466094)])
def test_a_pauli_moves_through_a_rotation(qlathe, qasm, level, gate, chance):
    gates = f"x q[0]; h q[0]; {gate} q[0]; h q[0]; s q[0]; h q[0];"
    circuit = compiled(qlathe, qasm(1, gates + "creg c[1]; measure q -> c;"), level)
    assert probabilities(circuit, [0])[1] == pytest.approx(chance, abs=1e-9)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("basis", "negated", "bit"),
    [("sdg q[0]; h q[0]; sdg q[1]; h q[1];", False, "1"),
     ("sdg q[0]; h q[0]; sdg q[1]; h q[1];", True, "0"),
     ("", True, "1")],
    ids=["YY", "-YY", "-ZZ"],
)  # fmt: skip
def test_pauli_measurements_keep_their_signs(qlathe, qasm, level, basis, negated, bit):
    parity = f"cx q[0],q[1]; {'x q[1];' if negated else ''} measure q[1] -> c[0];"
    path = qasm(2, f"creg c[1]; h q[0]; cx q[0],q[1]; {basis} {parity}")
    assert qlathe.json("run", path, "--shots", 64)["counts"] == {bit: 64}
    assert probabilities(compiled(qlathe, path, level), [1])[int(bit)] == pytest.approx(1)
    # The layout absorbs the Cliffords into its merges.
    assert qlathe.json("verify", path, level, "--hardware", "qubit_gate_ns_e4")["passed"]


@pytest.mark.parametrize("flags", [[], ["--flat"], ["--error", "1e-3"]])
@pytest.mark.parametrize(("correction", "chance"), [("if (m == 1) cz q[0],q[1];", 1), ("", 5 / 8)])
def test_uncomputation_by_measurement_needs_its_correction(qlathe, qasm, flags, correction, chance):
    path = qasm(3, f"""creg c[2]; creg m[1]; h q[0]; h q[1]; ccx q[0],q[1],q[2];
        h q[2]; measure q[2] -> m[0]; {correction}
        h q[0]; h q[1]; measure q[0] -> c[0]; measure q[1] -> c[1];""")  # fmt: skip
    counts = qlathe.json("run", path, "--shots", 20000, *flags)["counts"]
    assert_frequencies(counts, {"0 00": 1 / 2, "1 00": chance - 1 / 2})


@pytest.mark.parametrize(
    ("gate", "error", "matrix"),
    [
        ("y", 1e-15, [[0, -1j], [1j, 0]]),
        ("rz(0.7)", 1e-8, np.diag(np.exp([-0.35j, 0.35j]))),
        ("rz(2.3)", 1e-13, np.diag(np.exp([-1.15j, 1.15j]))),
        ("rz(pi / 2**64)", 1e-13, np.eye(2)),
    ],
)
def test_synthesis_keeps_the_phase_at_any_precision(qlathe, tmp_path, gate, error, matrix):
    path = tmp_path / "gate.qasm"
    path.write_text(f'OPENQASM 3; include "stdgates.inc"; qubit q; {gate} q;')
    circuit = compiled(qlathe, path, "--error", error, "--no-ancillas")
    rounding = 1e-16 * circuit.size()
    assert np.linalg.norm(Operator(circuit).data - matrix, 2) <= error + rounding
    assert (t_count(circuit) == 0) == (gate in ("y", "rz(pi / 2**64)"))


def test_export_keeps_the_global_phase_or_states_it(qlathe, tmp_path):
    source, written = tmp_path / "phased.qasm", tmp_path / "written.qasm"
    source.write_text('OPENQASM 3; include "stdgates.inc"; qubit q; gphase(pi / 5); h q;')
    corner = 0.5720614028 + 0.4156269378j
    assert Operator(compiled(qlathe, source)).data[0, 0] == pytest.approx(corner)
    qlathe("compile", source, "-o", written)
    assert as_array(qlathe.json("run", written, "--state")["state"]["0"]) == pytest.approx(corner)
    assert "// gphase(0.6283185307" in qlathe("compile", source, "--emit", "qasm2")
    qlathe("compile", source, "-o", tmp_path / "written.ll")
    state = qlathe.json("run", tmp_path / "written.ll", "--state")["state"]
    assert as_array(state["0"]) == pytest.approx(corner)


@pytest.mark.parametrize(
    ("weights", "chances"),
    [([2, 2, 2, 2], [1 / 4] * 4), ([5, 5, 5], [1 / 3] * 3 + [0]), ([7], [1])],
)
def test_degenerate_weights_give_finite_angles(qlathe, program, weights, chances):
    terms = [[weight, string] for weight, string in zip(weights, "XYZI", strict=False)]
    path = program(f"""
        output index = sample(encode(sqrt({weights})), 4000)
        output combination = circuit(pauli_sum({terms}), error = 1e-6)""")
    outputs = qlathe.json("run", path)["outputs"]
    assert_frequencies(Counter(outputs["index"]["value"]), dict(enumerate(chances)))
    assert outputs["combination"]["error"] <= 1e-6
    assert "nan" not in qlathe("compile", path, "--output", "combination").lower()


def test_one_negative_term_has_its_scale_and_sign(qlathe, program):
    path = program('output c = circuit(pauli_sum([[-2, "Z"]]), error = 0)')
    assert qlathe.json("count", path)["circuits"][0]["alpha"] == 2
    np.testing.assert_allclose(Operator(compiled(qlathe, path)).data, np.diag([-1, 1]), atol=1e-15)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_vectors_normalise_at_any_scale(qlathe, program, tmp_path, scale):
    v = f"[{3 * scale}, {4 * scale}]"
    unit, length = evaluate(qlathe, tmp_path, [f"{v} / norm({v})", f"norm({v})"])
    np.testing.assert_allclose([*unit, length], [0.6, 0.8, 5 * scale], rtol=1e-15)
    path = program(f"output s = tomography(amplify(encode({v})), 0.01, confidence = 0.9999)")
    assert_outputs(qlathe, path, s=[0.6, 0.8])


@pytest.mark.parametrize("form", ["v / norm(v)", "circuit(amplify(encode(v)), 0.1)"])
@pytest.mark.parametrize(
    ("vector", "cause"),
    [("[]", "empty"), ("[0, 0]", "zero"), ("[1, nan]", "NaN"), ("[1, inf]", "infinit")],
)
def test_a_vector_with_no_direction_is_refused_by_name(qlathe, program, form, vector, cause):
    result = qlathe.attempt("run", program(f"let v = {vector}\noutput s = {form}"))
    assert result.returncode == 2
    assert cause in result.stderr.splitlines()[0].split("error:")[1]


def test_a_gate_cannot_use_one_qubit_twice(qlathe, qasm):
    result = qlathe.attempt("count", qasm(2, "gate g a,b { cx a,b; } g q[1],q[1];"))
    assert result.returncode == 2
    assert "one qubit twice" in result.stderr


def test_a_factory_that_would_fail_once_cannot_meet_the_budget(qlathe, tmp_path):
    path = hardware_file(tmp_path, cultivation=[{"error": 1e-9, "qubit_rounds": 1}])
    command = ["estimate", "--counts", "qubits=100,t=1e9", "--hardware", path]
    # No factory is fixed: however cheap its states are, they are distilled further.
    factories = qlathe.json(*command, "--failure", 0.01)["factories"]
    assert 0 < sum(bank["error"] * bank["states"] for bank in factories) < 0.01
    result = qlathe.attempt(*command, "--failure", 1e-20)
    assert result.returncode == 2
    assert "no factory meets --failure" in result.stderr


def test_t_gates_are_counted_through_nesting(qlathe, qasm):
    path = qasm(2, """gate g a,b { t a; cx a,b; tdg b; h b; }
        gate f a,b { g a,b; g b,a; rx(pi/4) a; rz(pi/2) b; }
        f q[0],q[1]; f q[1],q[0];""")  # fmt: skip
    nested = qlathe.json("count", path, "-O0")["circuits"][0]
    inlined = compiled(qlathe, path, "-O0")
    assert nested["t"] == t_count(inlined) == 10
    assert inlined.count_ops()["cx"] == 4
    assert Operator(inlined).equiv(Operator(qasm2.load(path)), atol=1e-14, rtol=0)
    for level in LEVELS[1:]:
        counted = qlathe.json("count", path, level, "--unitary")["circuits"][0]
        emitted = compiled(qlathe, path, level)
        assert counted["t"] == t_count(emitted)
        assert counted["t"] + counted["clifford"] == emitted.size()


def test_depth_and_width_describe_one_circuit(qlathe, qasm, examples):
    path = qasm(3, "t q; cx q[0],q[1]; h q[1]; t q[1]; cx q[1],q[2]; h q[2]; t q[2];")
    circuit = qlathe.json("count", path, "-O0")["circuits"][0]
    assert (circuit["t"], circuit["t_depth"], circuit["qubits"]) == (5, 3, 3)
    for source in (path, examples / "lookup.qla", examples / "prepare.qla", examples / "gpr.qla"):
        for circuit in qlathe.json("count", source)["circuits"]:
            assert circuit["t"] <= circuit["t_depth"] * circuit["qubits"]


@pytest.mark.parametrize("flags", [[], ["--error", "1e-3"]])
@pytest.mark.parametrize(
    ("phase", "chances"), [(3 / 16, {"0011": 1}), (1 / 3, {"0101": 0.684895, "0110": 0.171959})]
)
def test_phase_estimation_reads_its_bits_in_order(qlathe, qasm, flags, phase, chances):
    lines = ["creg c[4]; x q[4];"]
    lines += [f"h q[{k}]; cu1({2 * np.pi * phase * 2**k}) q[{k}],q[4];" for k in range(4)]
    lines += ["swap q[0],q[3]; swap q[1],q[2];"]
    for k in range(4):
        lines += [f"cu1(-pi/{2 ** (k - j)}) q[{j}],q[{k}];" for j in range(k)]
        lines += [f"h q[{k}];"]
    lines += [f"measure q[{k}] -> c[{k}];" for k in range(4)]
    counts = qlathe.json("run", qasm(5, "\n".join(lines)), "--shots", 4000, *flags)["counts"]
    assert_frequencies(counts, chances, 1e-3 if flags else 0)


def test_the_fourier_transform_has_the_same_order(qlathe, program):
    path = program("""
        let kicked = encode(exp(2j * pi * 3 / 16 * range(16)))
        output draws = sample(adjoint(qft(16)) @ kicked, 20, confidence = 0.9999)""")
    assert qlathe.json("run", path)["outputs"]["draws"]["value"] == [3] * 20


@pytest.mark.parametrize(
    ("qubits", "weights"),
    [((2, 0), (4, 12, 6, 14)), ((0, 2), (4, 6, 12, 14)), ((1, 2, 0), (1, 3, 5, 7, 2, 4, 6, 8))],
)
def test_qubits_are_read_in_the_order_listed(qlathe, qasm, qubits, weights):
    state = QuantumCircuit(3)
    state.prepare_state(np.sqrt(np.arange(1, 9) / 36))
    gates = qasm2.dumps(transpile(state, basis_gates=["u3", "cx"])).split("qreg q[3];")[1]
    measures = "".join(f"measure q[{qubit}] -> c[{k}];" for k, qubit in enumerate(qubits))
    path = qasm(3, f"creg c[{len(qubits)}]; {gates} {measures}")
    chances = {f"{k:0{len(qubits)}b}": weight / 36 for k, weight in enumerate(weights)}
    assert_frequencies(qlathe.json("run", path, "--shots", 100000)["counts"], chances)


@pytest.mark.parametrize("form", ["qasm2", "flat", "structured"])
def test_others_read_subroutines_with_fractions(qlathe, qasm, tmp_path, form):
    path = tmp_path / "fractions.qasm"
    path.write_text("""OPENQASM 3; include "stdgates.inc"; qubit[2] q; bit[2] c;
        gate r(t) a { ry(t) a; }
        r(1.0/2) q[0]; r(3.0/2) q[1]; inv @ r(1.0/2) q[1]; c = measure q;""")
    older = qasm(2, """creg c[2]; gate r(t) a { ry(t) a; }
        r(1/2) q[0]; r(3/2) q[1]; r(-1/2) q[1]; measure q -> c;""")  # fmt: skip
    for source in (path, older):
        command = ["compile", source, "--unitary", "--no-ancillas", "--error", 1e-5]
        if form == "structured":
            written = tmp_path / "structured.qasm"
            qlathe(*command, "-o", written)
            statements = openqasm3.parse(written.read_text()).statements
            names = [s.name.name for s in statements if hasattr(s, "body") and hasattr(s, "name")]
            assert len(names) == len(set(names))
            circuit = compiled(qlathe, written)
        elif form == "flat":
            circuit = qasm3.loads(qlathe(*command, "--flat"))
        else:
            circuit = qasm2.loads(qlathe(*command, "--emit", "qasm2"), strict=True)
        assert probabilities(circuit, [0])[1] == pytest.approx(0.0612087191, abs=1e-5)
        assert probabilities(circuit, [1])[1] == pytest.approx(0.2298488471, abs=1e-5)


def test_others_run_qir_and_get_its_registers_in_order(qlathe, tmp_path):
    source, written = tmp_path / "order.qasm", tmp_path / "order.ll"
    source.write_text(
        'include "stdgates.inc"; qubit[3] q; output bit b; output bit[2] a;'
        "x q[0]; a[0] = measure q[0]; a[1] = measure q[1]; b = measure q[2];"
    )
    qlathe("compile", source, "-o", written)
    _, entry = load_with_pyqir(written)
    assert profile_of(entry) == "base"
    assert (pyqir.required_num_qubits(entry), pyqir.required_num_results(entry)) == (3, 3)
    assert run_with_peer(written, shots=5) == {(0, 1, 0): 5}
