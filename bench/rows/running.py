import math
from dataclasses import replace
from typing import Any

import numpy as np
import simulator_peers
from simulator_circuits import Circuit, Gate, lookup, random_u3

from rows import Peer, Trial, Workshop, job, request
from rows.inputs import WITHIN, regression

SINGLE_PRECISION = (
    "qsim holds amplitudes in single precision, so it moves half the bytes and does twice the "
    "arithmetic an instruction. qlathe keeps double precision."
)


def run_circuit(shop: Workshop, circuit: Circuit, peers: list[Peer]) -> Trial:
    size = f"{len(circuit.gates):,} gates on {circuit.qubits:,} qubits"
    path = shop.write("circuit.qasm", circuit.qasm())
    return Trial(size, request("run", path, shots=circuit.shots), peers)


def shots_in(counts: dict[str, int]) -> list[int]:
    """The last register printed is the circuit's first."""
    return [int(bits.split()[-1], 2) for bits, count in counts.items() for _ in range(count)]


@job("`run`", "Dense, beside single precision", 14, 23, limit=SINGLE_PRECISION, single=True)
@job("`run`", "Dense", 12, 20, single=False)
def dense(shop: Workshop, qubits: int, single: bool) -> Trial:
    """1,000 shots of 20 layers of random one-qubit gates and CNOTs between any qubits. A peer's
    circuit is built beforehand. Each side's shots must have the mean probability that qsim's state
    vector predicts."""
    circuit = Circuit("dense", qubits, qubits, 1000)
    for _ in range(20):
        order = shop.draws.sample(range(qubits), qubits)
        for qubit in order:
            random_u3(circuit, qubit, shop.draws)
        for pair in zip(order[::2], order[1::2], strict=False):
            circuit.add("cx", *pair)
    chances = np.abs(simulator_peers.qsim_state(circuit)).astype(float) ** 2
    mean = float(np.sum(chances**2))
    deviation = math.sqrt((np.sum(chances**3) - mean**2) / circuit.shots)

    def peer(name: str, read: Any) -> Peer:
        def agrees(ours: Any, theirs: Any) -> bool:
            samples = shots_in(ours["counts"]), read(theirs)
            return all(abs(chances[shots].mean() - mean) < 6 * deviation for shots in samples)

        return Peer(name, simulator_peers.PEERS["dense"][name](circuit, 1), agrees)

    if single:
        peers = [peer("qsim", lambda run: run.measurements["c"] @ 2 ** np.arange(qubits))]
    else:
        peers = [peer("Aer", shots_in), peer("Qulacs", list)]
    return run_circuit(shop, circuit, peers)


@job("`run`", "Sparse", 5, 11)
def sparse(shop: Workshop, bits: int) -> Trial:
    """One shot of a lookup in Clifford+T, on all addresses at once, with its ANDs undone by
    measurement. Each side's word must be the one that qblaze gives for that address alone."""
    circuit = lookup(bits, shop.draws)

    def is_an_entry(outcome: list[bool]) -> bool:
        address = [Gate("x", (qubit,)) for qubit in range(bits) if outcome[qubit]]
        alone = replace(circuit, gates=address + circuit.gates[bits:])
        return simulator_peers.qblaze(alone, 1)[0]() == outcome[: circuit.measured]

    def peer(name: str, read: Any) -> Peer:
        def agrees(ours: Any, theirs: Any) -> bool:
            (shot,) = shots_in(ours["counts"])
            outcome = [bool(shot >> qubit & 1) for qubit in range(circuit.measured)]
            return is_an_entry(outcome) and is_an_entry(read(theirs))

        return Peer(name, simulator_peers.PEERS["sparse"][name](circuit, 1), agrees)

    peers = [peer("qblaze", list), peer("QDK", lambda shots: [str(r) == "One" for r in shots[0]])]
    return run_circuit(shop, circuit, peers)


@job(
    "`run`",
    "Clifford",
    100,
    3000,
    limit="Stim is handed its circuit and returns packed bits. qlathe also reads the file, works "
    "out each shot's registers bit by bit, and prints them as text.",
)
def clifford(shop: Workshop, qubits: int) -> Trial:
    """1,000 shots of random gates, with few enough Hadamards that half of the outcomes follow from
    the others. Stim must find qlathe's first shot possible."""
    import stim

    circuit = Circuit("Clifford", qubits, qubits, 1000)
    for name in shop.draws.choices(["h", "s", "cx"], [1, 33, 66], k=50 * qubits):
        circuit.add(name, *shop.draws.sample(range(qubits), len(name)))

    def agrees(ours: Any, _theirs: Any) -> bool:
        simulator = stim.TableauSimulator()
        for gate in circuit.gates:
            getattr(simulator, gate.name)(*gate.qubits)
        shot = shots_in(ours["counts"])[0]
        simulator.x(*(qubit for qubit in range(qubits) if shot >> qubit & 1))
        try:
            simulator.postselect_z(range(qubits), desired_value=False)
        except ValueError:
            return False
        return True

    return run_circuit(shop, circuit, [Peer("Stim", simulator_peers.stim(circuit, 1), agrees)])


@job(
    "`run`",
    "Kernel matrix",
    8,
    64,
    limit="qlathe builds a circuit for each pair of rows and draws its readout. PennyLane is only "
    "asked for one state vector a row.",
)
def kernel_matrix(shop: Workshop, rows: int) -> Trial:
    """The overlaps of an entangling feature map, with ideal rotations, beside PennyLane's
    lightning.qubit. The matrices must agree to three times the accuracy asked for."""
    import training

    x = shop.normal(rows, 4)
    program = shop.program(training.KERNEL.format(within=training.WITHIN), x=x)
    peer = Peer(
        "PennyLane",
        [lambda: training.fill_kernel(x, "state vectors")],
        lambda ours, theirs: np.allclose(
            ours["outputs"]["result"]["value"], theirs, atol=3 * training.WITHIN
        ),
    )
    return Trial(f"{rows} rows on 4 qubits", request("run", program, after="estimation"), [peer])


@job("`run`", "Regression", 8, 96)
def run_program(shop: Workshop, rows: int) -> Trial:
    """The mean of a Gaussian process, compiled and simulated from its Clifford+T gates. No peer
    simulates circuits of 10^8 gates and more. The reference must be NumPy's, and the value near."""
    program, mean = regression(shop, rows)

    def is_right(ours: Any) -> bool:
        output = ours["outputs"]["mean"]
        return math.isclose(output["reference"], mean) and abs(output["value"] - mean) < 5 * WITHIN

    return Trial(f"{rows} rows", request("run", program), is_right=is_right)


@job(
    "`run`",
    "Reading a CSV file",
    1000,
    2_000_000,
    limit="Both sides spend their time on splitting text and rounding each number correctly.",
)
def read_table(shop: Workshop, numbers: int) -> Trial:
    """A program that adds up a table of 17-digit numbers. The sums must agree."""
    from read import PEERS

    path = shop.folder / "table.csv"
    np.savetxt(path, shop.normal(numbers // 10, 10), delimiter=",", fmt="%.17g")

    def peer(name: str) -> Peer:
        return Peer(
            name,
            [lambda: np.sum(PEERS[".csv"][name.lower()](path))],  # type: ignore[call-overload]
            lambda ours, theirs: abs(ours["outputs"]["total"]["value"] - theirs) < 1e-6,
        )

    ours = request("run", shop.program('output total = sum(read("table.csv"))'))
    return Trial(f"{numbers:,} numbers", ours, [peer("Polars"), peer("NumPy")])
