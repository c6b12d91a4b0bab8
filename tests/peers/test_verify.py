"""Faults that are easy to miss, and sound circuits that are easy to refuse, by known distances."""

import json
import math
import re

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, Statevector

HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'


@pytest.fixture
def qasm(tmp_path):
    def write(name, text):
        path = tmp_path / f"{name}.qasm"
        path.write_text(HEADER + text)
        return path

    return write


def compared(qlathe, *words):
    return json.loads(qlathe.attempt("verify", *words, "--json").stdout)


def on_all(qubits):
    return ", ".join(f"q[{i}]" for i in range(qubits))


@pytest.mark.parametrize(
    ("gates", "passes"),
    [
        ("cx sys, anc; x sys; x anc; cx sys, anc;", True),
        ("gate flip a, b { cx a, b; x a; x b; cx a, b; } flip sys, anc;", True),
        ("cx sys, anc; reset anc; x sys;", False),
        ("bit c; x sys; c = measure sys[0];", False),
    ],
)
def test_an_export_must_keep_superposition(qlathe, program, qasm, gates, passes):
    other = qasm("other", "qubit[1] sys; qubit[1] anc;" + gates)
    result = qlathe.attempt("verify", program("output c = circuit(x, 1e-3)"), other)
    assert result.returncode == (0 if passes else 1)
    assert passes or "most on the input" in result.stderr


def test_one_wrong_word_of_a_wide_flat_lookup_is_found(qlathe, program, tmp_path):
    table, text = np.arange(512) * 7 % 16, "output c = circuit(lookup(table, 4), 1e-3)"
    flat = tmp_path / "flat.qasm"
    qlathe("compile", program(text, table=table), "--flat", "--unitary", "-o", flat)
    assert "tested on random inputs" in qlathe("verify", program(text, table=table), flat)
    table[300] ^= 1
    assert "FAILED" in qlathe.attempt("verify", program(text, table=table), flat).stdout


def test_a_vast_alpha_excuses_nothing(qlathe, program, tmp_path):
    other = tmp_path / "zero.qasm"
    gates = "qubit[4] sys; qubit[1] signal; x signal;"
    other.write_text(f"// Written by qlathe 0.1.0\n{HEADER}// alpha: 1e20\n{gates}")
    assert qlathe.json("count", other)["circuits"][0]["alpha"] == 1e20
    projector = program("output c = circuit(encode(ones([16, 16]) / 16), 0.3)")
    assert "off by 1," in qlathe.attempt("verify", projector, other).stdout


def test_an_export_that_left_the_annotated_form_keeps_its_alpha(qlathe, program, tmp_path):
    path, other = program("output c = circuit(3 * h, 0.01)"), tmp_path / "c.qasm"
    text = qlathe("compile", path) + "barrier sys;"
    other.write_text(text)
    assert "passed" in qlathe("verify", path, other)
    other.write_text(text.replace("alpha 3", "alpha 1"))
    assert "off by 2," in qlathe.attempt("verify", path, other).stdout


@pytest.mark.parametrize(
    ("readout", "first", "second"),
    [
        ("estimate(adjoint(basis(0, 2)) @ rz(1) @ basis(0, 2), 0.1)", "o_re", "o_im"),
        ("sample(encode([0.6, 0.8]), 8)", "index", "rejected"),
    ],
)
def test_outputs_must_hold_what_their_names_say(qlathe, program, tmp_path, readout, first, second):
    path, other = program(f"output o = {readout}"), tmp_path / "o.qasm"
    other.write_text(qlathe("compile", path))
    assert "passed" in qlathe("verify", path, other)
    exchanged = {first: second, second: first}
    other.write_text(
        re.sub(rf"\b({first}|{second})\b", lambda m: exchanged[m[0]], other.read_text())
    )
    assert "what its name says" in qlathe.attempt("verify", path, other).stdout


@pytest.mark.parametrize(
    ("ending", "unseen"),
    [("bit[12] c = measure q;", ""), ("bit c = measure q[0];", "z q[0];"), ("qubit a; x a;", "")],
)
def test_a_reflection_is_found_whatever_the_ending(qlathe, qasm, ending, unseen):
    fault = f"h q; ctrl(11) @ p(0.04) {on_all(12)}; h q;"
    files = (
        qasm("a", f"qubit[12] q; {ending}"),
        qasm("b", f"qubit[12] q; {fault} {unseen} {ending}"),
    )
    assert compared(qlathe, *files, "--data-qubits", 12)["verdict"] == "different"


@pytest.mark.parametrize("seed", range(4))
def test_a_phase_on_one_entangled_state_is_found(qlathe, tmp_path, seed):
    """V P V^-1 is sin(angle / 2) from the identity, if P turns one state by the angle."""
    qubits, angle = 12, 0.006
    turn = QuantumCircuit(qubits)
    turn.h(range(qubits))
    turn.compose(random_circuit(qubits, 2, max_operands=2, seed=seed), inplace=True)
    phase = QuantumCircuit(qubits)
    phase.mcp(angle, list(range(1, qubits)), 0)
    faulty = turn.compose(phase).compose(turn.inverse()).decompose(reps=3)
    qasm2.dump(QuantumCircuit(qubits), tmp_path / "a.qasm")
    qasm2.dump(faulty, tmp_path / "b.qasm")
    found = compared(qlathe, tmp_path / "a.qasm", tmp_path / "b.qasm")
    assert found["verdict"] == "different"
    shown = np.zeros(2**qubits, complex)
    for term in found["failing_input"]:
        shown[int(term["bits"], 2)] = complex(term["re"], term["im"])
    overlap = np.vdot(shown, Statevector(shown).evolve(faulty).data)
    assert 1e-3 < math.sqrt(1 - abs(overlap) ** 2) <= math.sin(angle / 2) + 1e-9
    assert compared(qlathe, tmp_path / "a.qasm", tmp_path / "b.qasm", "--error=0.004")["passed"]


def test_a_rare_input_is_found_before_feedback(qlathe, qasm):
    start, feedback = "qubit[24] q; bit c;", "c = measure q[0]; if (c) x q[0];"
    fault = f"negctrl(11) @ ctrl(12) @ x {on_all(24)};"
    files = qasm("a", start + feedback), qasm("b", start + fault + feedback)
    assert compared(qlathe, *files)["verdict"] == "different"


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_outcome_that_cancels_a_bias_is_waited_for(qlathe, qasm, seed):
    mean = (np.exp(1.2j) + 511 * np.exp(-0.0027j)) / 512
    assert abs(1 - mean) / 2 < 1e-3
    mixed = """qubit q; qubit[9] a; bit[9] c; h a; c = measure a; reset a;
        if (c == 0) { rz(1.2) q; } else { rz(-0.0027) q; }"""
    found = compared(qlathe, qasm("a", "qubit q;"), qasm("b", mixed), "--seed", seed)
    assert found["verdict"] != "different"


def test_rotations_in_flat_qir_are_multiplied_out(qlathe, qasm, tmp_path):
    source = qasm("a", "qubit[2] q; crx(-2.7) q[0], q[1]; h q[1]; p(0.5) q[1]; ry(3.14158) q[0];")
    qlathe("compile", source, "--flat", "-o", tmp_path / "b.ll")
    assert compared(qlathe, source, tmp_path / "b.ll")["verdict"] == "proved"


@pytest.mark.parametrize("condition", ["c", "!c"])
def test_a_loop_that_waits_for_a_coin_ends(qlathe, qasm, condition):
    toss = "reset a; h a; c = measure a;"
    loop = f"qubit q; qubit a; bit c; {toss} while ({condition}) {{ {toss} }}"
    assert compared(qlathe, qasm("a", "qubit q;"), qasm("b", loop))["verdict"] == "proved"


def test_the_passes_on_a_repeat_until_success_loop_are_checked(qlathe, qasm):
    loop = """qubit q; qubit[2] a; bit[2] f = "11";
        while (f != 0) {
          reset a; h a; ccx a[0], a[1], q; s q; ccx a[0], a[1], q; z q; h a; f = measure a;
        }"""
    assert "passed" in qlathe("verify", qasm("loop", loop))


@pytest.mark.parametrize("command", ["run", "verify"])
def test_the_memory_limit_holds_for_programs(qlathe, program, command):
    path = program("output c = circuit(encode(random([32, 32], 1)), 0.01)")
    result = qlathe.attempt(command, path, "--max-memory", "16KiB")
    assert "; the limit is" in result.stdout + result.stderr
    assert "the limit is" not in qlathe(command, path, "--max-memory", "1GiB")


def ansatz(qubits, layers):
    circuit = QuantumCircuit(qubits)
    for angles in np.random.default_rng(qubits).uniform(0, 6, (layers, qubits)):
        for qubit, angle in enumerate(angles):
            circuit.ry(angle, qubit)
        circuit.cx(range(qubits - 1), range(1, qubits))
    return circuit


def fourier(qubits):
    circuit = QuantumCircuit(qubits)
    for high in reversed(range(qubits)):
        circuit.h(high)
        for low in reversed(range(high)):
            circuit.cp(math.pi / 2 ** (high - low), high, low)
    return circuit


def saved(circuit, path):
    path.write_text(qasm2.dumps(circuit))
    return path


@pytest.mark.parametrize("circuit", [ansatz(40, 3), fourier(30)], ids=["ansatz", "fourier"])
def test_a_wide_circuit_is_proved_equal_to_its_transpilation(qlathe, tmp_path, circuit):
    other = transpile(circuit, basis_gates=["rz", "sx", "cx"], optimization_level=1)
    files = saved(circuit, tmp_path / "a.qasm"), saved(other, tmp_path / "b.qasm")
    assert compared(qlathe, *files)["verdict"] == "proved"


@pytest.mark.parametrize("seed", range(12))
def test_the_verdict_on_a_changed_ansatz_is_that_of_its_operator(qlathe, tmp_path, seed):
    random = np.random.default_rng(seed)
    circuit = ansatz(3 + seed % 4, 3)
    other = transpile(circuit, basis_gates=["rz", "sx", "cx"], optimization_level=0)
    place = int(random.integers(len(other.data)))
    if seed % 2:
        del other.data[place]
    else:
        other.data[place - 1], other.data[place] = other.data[place], other.data[place - 1]
    files = saved(circuit, tmp_path / "a.qasm"), saved(other, tmp_path / "b.qasm")
    expected = "proved" if Operator(circuit).equiv(Operator(other)) else "different"
    assert compared(qlathe, *files)["verdict"] == expected


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2"])
def test_wide_layers_of_rotations_pass_every_stage(qlathe, qasm, tmp_path, level):
    assert "passed" in qlathe("verify", qasm("equal", "qubit[40] q; ry(0.3) q;"), level)
    assert "passed" in qlathe("verify", saved(ansatz(40, 3), tmp_path / "a.qasm"), level)


def test_a_circuit_that_is_too_random_to_test_equals_itself(qlathe, qasm):
    text = "qubit q; qubit a; bit c; for int i in [1:12] { h a; c = measure a; if (c) rx(i) q; }"
    assert (
        compared(qlathe, qasm("a", text), qasm("b", text), "--effort", 0.1)["verdict"] == "proved"
    )
    changed = qasm("c", text.replace("rx(i)", "rx(i + 0.1)"))
    assert compared(qlathe, qasm("a", text), changed, "--effort", 0.1)["verdict"] != "proved"
