import json
import math
import random
import re

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.circuit.random import random_circuit, random_clifford_circuit
from qiskit.quantum_info import random_statevector, state_fidelity
from qiskit_aer import AerSimulator

SHOTS = 4000


def load(path):
    return qasm2.load(path, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)


def assert_same_counts(ours, theirs):
    assert sum(ours.values()) == SHOTS
    for shot in ours.keys() | theirs.keys():
        a, b = ours.get(shot, 0), theirs.get(shot, 0)
        assert abs(a - b) <= 5 * math.sqrt(a + b), shot


@pytest.mark.parametrize("simulator", ["automatic", "sparse", "dense"])
@pytest.mark.parametrize("qubits", [3, 9, 16])
def test_amplitudes_match_aer_with_their_global_phase(qlathe, tmp_path, simulator, qubits):
    basis = ["h", "x", "s", "t", "p", "rx", "ry", "rz", "cx", "cz", "cp", "ccx", "swap"]
    circuit = transpile(random_circuit(qubits, 6, 3, seed=qubits), basis_gates=basis)
    circuit.global_phase = 0
    path = tmp_path / "random.qasm"
    path.write_text(qasm3.dumps(circuit))
    circuit.save_statevector()
    expected = np.array(AerSimulator().run(circuit).result().get_statevector())
    for bits, z in qlathe.json("run", path, "--state", "--simulator", simulator)["state"].items():
        expected[int(bits, 2)] -= complex(z["re"], z["im"])
    assert np.linalg.norm(expected) < 1e-12


@pytest.mark.parametrize("seed", range(4))
def test_all_three_simulators_match_aer_under_feedback(qlathe, tmp_path, seed):
    rng = random.Random(seed)
    circuit = QuantumCircuit(5, 5)
    for bit in range(5):
        gates = ["h", "s", "x", "cx", "cz"]
        circuit.compose(random_clifford_circuit(5, 10, gates, seed=5 * seed + bit), inplace=True)
        circuit.measure(rng.randrange(5), bit)
        if rng.random() < 0.4:
            circuit.reset(rng.randrange(5))
        with circuit.if_test((bit, 1)):
            circuit.h(rng.randrange(5))
    path = tmp_path / "feedback.qasm"
    path.write_text(qasm3.dumps(circuit))
    expected = AerSimulator().run(circuit, shots=SHOTS, seed_simulator=1).result().get_counts()
    for simulator in ["sparse", "dense", "stabilizer"]:
        run = qlathe.json("run", path, "--shots", SHOTS, "--simulator", simulator)
        assert_same_counts(run["counts"], expected)


def test_counts_of_small_qasmbench_circuits_match_aer(qlathe, shared):
    simulator = AerSimulator()
    for name in ["adder_n10", "bell_n4", "hhl_n7", "inverseqft_n4", "qec_sm_n5", "shor_n5"]:
        path = shared / "corpus" / "qasm2" / "qasmbench" / "small" / f"{name}.qasm"
        circuit = transpile(load(path), simulator, optimization_level=0)
        expected = simulator.run(circuit, shots=SHOTS, seed_simulator=1).result().get_counts()
        assert_same_counts(qlathe.json("run", path, "--shots", SHOTS)["counts"], expected)


def test_output_is_the_same_at_any_thread_count(qlathe, tmp_path):
    circuit = transpile(random_circuit(18, 8, 2, measure=True, seed=1), basis_gates=["u3", "cx"])
    path = tmp_path / "random.qasm"
    qasm2.dump(circuit, path)
    assert qlathe("run", path, "--threads", 1) == qlathe("run", path, "--threads", 4)
    assert qlathe("run", path) != qlathe("run", path, "--seed", 1)


def test_a_circuit_too_large_is_refused_with_its_memory(qlathe, tmp_path):
    path = tmp_path / "wide.qasm"
    path.write_text('OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[44];\nry(1) q;\n')
    result = qlathe.attempt("run", path)
    assert result.returncode == 2
    assert "256 TiB" in result.stderr


def test_verify_accepts_what_qiskit_transpiles_and_catches_a_lost_gate(qlathe, tmp_path):
    first, second = tmp_path / "first.qasm", tmp_path / "second.qasm"
    for qubits in [4, 11]:
        circuit = transpile(random_circuit(qubits, 5, 2, seed=2), basis_gates=["u3", "cx"])
        other = transpile(circuit, basis_gates=["rz", "sx", "cz"], optimization_level=1)
        qasm2.dump(circuit, first)
        qasm2.dump(other, second)
        assert qlathe.json("verify", first, second, "--effort", 1)["passed"]
        del other.data[len(other.data) // 2]
        qasm2.dump(other, second)
        result = qlathe.attempt("verify", first, second)
        assert result.returncode == 1
        assert result.stdout.startswith("different")


@pytest.mark.parametrize("ending", ["measure q;", 'c = measure q; c = "00";'])
def test_a_register_that_loses_its_outcomes_is_still_a_result(qlathe, tmp_path, ending):
    start = 'include "stdgates.inc"; qubit[2] q; bit[2] c; x q[0];\n'
    first, second = tmp_path / "first.qasm", tmp_path / "second.qasm"
    first.write_text(start + "c = measure q;")
    second.write_text(start + ending)
    assert qlathe("run", second, "--shots", 5).split() == ["00", "5"]
    result = qlathe.attempt("verify", first, second)
    assert result.returncode == 1
    assert result.stdout.startswith("different")


def test_verify_passes_every_compiled_circuit_of_the_t_count_corpus(qlathe, shared, tmp_path):
    paths = sorted((shared / "corpus" / "tcount").glob("*.qasm"))
    invalid = {"cycle_17_3", "mod_adder_1048576"}  # Each has a Toffoli that uses a qubit twice.
    assert len(paths) > len(invalid)
    for path in (path for path in paths if path.stem not in invalid):
        qlathe("compile", path, "-o", tmp_path / path.name)
        assert qlathe.json("verify", path, tmp_path / path.name, "--effort", 0.5)["passed"]


def test_verify_agrees_with_aer_on_mutants_of_a_compiled_circuit(qlathe, tmp_path):
    source, mutant = tmp_path / "source.qasm", tmp_path / "mutant.qasm"
    circuit = QuantumCircuit(4)
    circuit.ccx(0, 1, 2)
    circuit.h(1)
    circuit.ccx(1, 2, 3)
    circuit.ccx(0, 3, 1)
    qasm2.dump(circuit, source)
    lines = qlathe("compile", source, "--emit", "qasm2", "--flat").splitlines()
    start = random_statevector(16, seed=1)
    expected = start.evolve(circuit)
    gates = [i for i, line in enumerate(lines) if re.match(r"(h|t|tdg|s|cx|if|reset)\b", line)]
    verdicts = set()
    for dropped in gates:
        mutant.write_text("\n".join(lines[:dropped] + lines[dropped + 1 :]))
        changed = load(mutant)
        run = changed.copy_empty_like()
        run.initialize(start, range(4))
        run.compose(changed, inplace=True)
        run.save_density_matrix(range(4))
        found = (
            AerSimulator().run(run, shots=40, seed_simulator=1).result().data()["density_matrix"]
        )
        is_same = state_fidelity(found, expected) > 1 - 1e-9
        verdict = json.loads(qlathe.attempt("verify", source, mutant, "--json").stdout)["verdict"]
        assert verdict == ("proved" if is_same else "different"), lines[dropped]
        verdicts.add(verdict)
    assert "different" in verdicts


def layered_circuit(qubits):
    """Compiles to lone rotations, Hamming-weight sums and a phase gradient."""
    circuit, rng = QuantumCircuit(qubits), random.Random(5)
    for layer in range(3):
        for qubit in range(qubits):
            circuit.ry(rng.uniform(0.1, 0.7) if layer == 0 else 0.21 * layer, qubit)
        for target in range(qubits):
            for control in range(target + 1, min(qubits, target + 5)):
                circuit.cp(math.pi / 2 ** (control - target), control, target)
    circuit.measure_all()
    return circuit


@pytest.mark.parametrize("form", [[], ["--mixing", "off"]])
def test_shots_of_a_compiled_circuit_share_its_gadgets_and_agree_with_aer(qlathe, tmp_path, form):
    source, compiled = tmp_path / "in.qasm", tmp_path / "out.qasm"
    circuit = layered_circuit(9)
    qasm2.dump(circuit, source)
    qlathe("compile", source, "-o", compiled, *form)
    run = qlathe.json("run", compiled, "--shots", SHOTS)
    assert "replaced by exact ones" in run["notes"][0]
    theirs = AerSimulator().run(circuit, shots=SHOTS, seed_simulator=1).result().get_counts()
    assert_same_counts(run["counts"], theirs)


def test_verify_decides_a_compiled_circuit_too_wide_to_simulate(qlathe, tmp_path):
    source, compiled = tmp_path / "in.qasm", tmp_path / "out.qasm"
    qasm2.dump(layered_circuit(40), source)
    qlathe("compile", source, "-o", compiled)
    assert 1e-4 < qlathe.json("verify", source, compiled, "--effort=0.01")["measured"] <= 1e-3
    assert qlathe.attempt("verify", source, compiled, "--error=1e-5", "--effort=0.01").returncode


def test_verify_gives_set_to_the_file_that_has_inputs(qlathe, tmp_path):
    source, compiled = tmp_path / "in.qasm", tmp_path / "out.qasm"
    source.write_text('OPENQASM 3; include "stdgates.inc"; input float a; qubit q; rx(a) q;')
    qlathe("compile", source, "--set", "a=0.3", "-o", compiled)
    for files in [(source, compiled), (compiled, source)]:
        assert qlathe.json("verify", *files, "--set", "a=0.3")["passed"]
        assert qlathe.attempt("verify", *files, "--set", "a=0.4").returncode == 1
    assert "no input named" in qlathe.attempt("verify", compiled, compiled, "--set", "a=1").stderr
