"""The peers of simulators.py. Each returns one job for each of its settings that may be best."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from simulator_circuits import Circuit

Jobs = list[Callable[[], object]]
Prepare = Callable[[Circuit, int], Jobs]


def aer(circuit: Circuit, threads: int) -> Jobs:
    from qiskit import QuantumCircuit
    from qiskit_aer import AerSimulator

    built = QuantumCircuit(circuit.qubits, circuit.measured)
    for name, qubits, angles, _ in circuit.gates:
        getattr(built, "u" if name == "u3" else name)(*angles, *qubits)
    built.measure(range(circuit.measured), range(circuit.measured))

    def run(width: int) -> object:
        simulator = AerSimulator(
            method="statevector", max_parallel_threads=threads, fusion_max_qubit=width
        )
        return simulator.run(built, shots=circuit.shots).result().get_counts()

    return [partial(run, width) for width in (3, 5)]


def in_cirq(circuit: Circuit) -> Any:
    """Without its measurements."""
    import cirq
    import numpy as np
    from cirq.circuits.qasm_output import QasmUGate

    line = cirq.LineQubit.range(circuit.qubits)
    makers: dict[str, Callable[..., cirq.Gate]] = {
        "h": lambda: cirq.H,
        "cx": lambda: cirq.CX,
        "cz": lambda: cirq.CZ,
        "cp": lambda angle: cirq.CZ ** (angle / np.pi),
        "u3": lambda *angles: cirq.MatrixGate(cirq.unitary(QasmUGate(*np.divide(angles, np.pi)))),
    }
    steps = [makers[g.name](*g.angles).on(*(line[q] for q in g.qubits)) for g in circuit.gates]
    return cirq.Circuit(steps)


def qsim_state(circuit: Circuit) -> Any:
    """Qubit 0 is the least significant."""
    import cirq
    import qsimcirq

    order = cirq.LineQubit.range(circuit.qubits)[::-1]
    simulator = qsimcirq.QSimSimulator(qsimcirq.QSimOptions(max_fused_gate_size=4))
    return simulator.simulate(in_cirq(circuit), qubit_order=order).final_state_vector


def qsim(circuit: Circuit, threads: int) -> Jobs:
    import cirq
    import qsimcirq

    built = in_cirq(circuit)
    built.append(cirq.Moment(cirq.measure(*cirq.LineQubit.range(circuit.measured), key="c")))

    def job(width: int) -> Callable[[], object]:
        options = qsimcirq.QSimOptions(cpu_threads=threads, max_fused_gate_size=width)
        simulator = qsimcirq.QSimSimulator(options, circuit_memoization_size=2)
        return partial(simulator.run, built, repetitions=circuit.shots)

    return [job(width) for width in (4, 3)]


def qulacs(circuit: Circuit, _threads: int) -> Jobs:
    import numpy as np
    from qulacs import QuantumCircuit, QuantumGateBase, QuantumState, gate
    from qulacs.circuit import QuantumCircuitOptimizer

    def controlled_phase(control: int, target: int, angle: float) -> QuantumGateBase:
        matrix = gate.DenseMatrix(target, np.diag([1, np.exp(1j * angle)]))
        matrix.add_control_qubit(control, 1)
        return matrix

    makers: dict[str, Callable[..., QuantumGateBase]] = {
        "h": gate.H,
        "cx": gate.CNOT,
        "cz": gate.CZ,
        "u3": gate.U3,
        "cp": controlled_phase,
    }
    plain = QuantumCircuit(circuit.qubits)
    for name, qubits, angles, _ in circuit.gates:
        plain.add_gate(makers[name](*qubits, *angles))
    fused = plain.copy()
    QuantumCircuitOptimizer().optimize_light(fused)

    def run(built: QuantumCircuit) -> object:
        state = QuantumState(circuit.qubits)
        built.update_quantum_state(state)
        return state.sampling(circuit.shots)

    return [partial(run, fused), partial(run, plain)]


def qblaze(circuit: Circuit, threads: int) -> Jobs:
    from qblaze import Simulator

    steps = [(getattr(Simulator, g.name, None), g.name, g.qubits, g.bit) for g in circuit.gates]

    def run() -> object:
        simulator = Simulator(qubit_count=circuit.qubits, thread_count=threads)
        bits: dict[int | None, bool] = {None: True}
        for method, name, qubits, bit in steps:
            if name == "measure":
                bits[bit] = simulator.measure(*qubits)
            elif not bits.get(bit):
                continue
            elif method is not None:
                method(simulator, *qubits)
            elif simulator.measure(*qubits):  # A reset.
                simulator.x(*qubits)
        return [simulator.measure(qubit) for qubit in range(circuit.measured)]

    return [run]


def qdk(circuit: Circuit, _threads: int) -> Jobs:
    """Its sparse simulator has no threads."""
    os.environ["QDK_PYTHON_TELEMETRY"] = "none"
    from qdk import qsharp

    names = {"cx": "CNOT", "ccx": "CCNOT", "sdg": "Adjoint S", "tdg": "Adjoint T", "reset": "Reset"}
    lines = [f"mutable m{bit} = Zero;" for bit in circuit.bits()]
    for name, qubits, _, bit in circuit.gates:
        operands = ", ".join(f"q[{qubit}]" for qubit in qubits)
        call = f"{names.get(name, name.upper())}({operands});"
        if name == "measure":
            call = f"set m{bit} = M({operands});"
        elif bit is not None:
            call = f"if m{bit} == One {{ {call} }}"
        lines.append(call)
    body = "\n".join(lines)
    qsharp.eval(
        f"operation Main() : Result[] {{ use q = Qubit[{circuit.qubits}]; {body} MResetEachZ(q) }}"
    )
    return [partial(qsharp.run, "Main()", shots=1)]


def stim(circuit: Circuit, _threads: int) -> Jobs:
    """It has no threads."""
    from stim import Circuit as StimCircuit

    lines = [f"{g.name.upper()} {' '.join(map(str, g.qubits))}" for g in circuit.gates]
    built = StimCircuit("\n".join([*lines, f"M {' '.join(map(str, range(circuit.measured)))}"]))
    return [lambda: built.compile_sampler().sample(circuit.shots, bit_packed=True)]


PEERS: dict[str, dict[str, Prepare]] = {
    "sparse": {"qblaze": qblaze, "QDK": qdk},
    "dense": {"Aer": aer, "qsim": qsim, "Qulacs": qulacs},
    "clifford": {"Stim": stim},
}
