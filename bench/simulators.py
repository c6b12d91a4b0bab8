"""Times `qlathe run` beside other simulators, on the same circuits and threads.

    scripts/build qlathe && python bench/simulators.py [--suite dense] [--qubits 20 24 28] [--long]

qlathe's time is the whole command: starting, reading the file, simulating and printing. A peer's is
its simulation alone, after its own circuit has been built. Each is the best of a few runs. qsim
works in single precision and the others in double. A peer that passes --timeout is stopped, and
left out of its mean. With --patience, it is stopped at a multiple of qlathe's time, which then
counts as a lower bound; that keeps large runs short.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from common import QLATHE, REPEAT_SECONDS, SHARED, cpu_seconds, least_time, qlathe, timed
from simulator_circuits import Circuit, clifford_suite, dense_suite, sparse_suite
from simulator_peers import PEERS, Prepare

CORPUS = SHARED / "corpus"
STOPPED = "stopped"


@dataclass
class Conditions:
    threads: int
    precision: str  # qlathe's.
    timeout: float
    patience: float | None
    memory: int  # For a peer, in bytes.
    clock: Callable[[], float]
    is_dense: bool = False


def warm_memory(circuit: Circuit, conditions: Conditions) -> None:
    """Touches room for two state vectors. A virtual machine hands idle pages back to its host, and
    whoever touched them next would pay seconds for each GiB."""
    if conditions.is_dense:
        np.ones(2 << circuit.qubits, complex)


def best_time(job: Callable[[], object], clock: Callable[[], float]) -> float:
    return least_time(lambda: timed(job, clock))[1]


def time_qlathe(circuit: Circuit, conditions: Conditions) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "circuit.qasm"
        path.write_text(circuit.qasm())
        flags = ["--shots", circuit.shots, "--threads", conditions.threads]
        flags += ["--precision", conditions.precision]
        warm_memory(circuit, conditions)
        return best_time(lambda: qlathe("run", path, *flags), conditions.clock)


def peer_process(
    prepare: Prepare, setting: int, circuit: Circuit, conditions: Conditions, pipe: Connection
) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (conditions.memory, conditions.memory))
    jobs = prepare(circuit, conditions.threads)
    warm_memory(circuit, conditions)
    pipe.send(len(jobs))
    try:
        pipe.send(best_time(jobs[setting], conditions.clock))
    except MemoryError:
        pipe.send("out of memory")


def time_peer(
    prepare: Prepare, circuit: Circuit, conditions: Conditions, limit: float
) -> float | str:
    """The time with the peer's best settings, or why there is none. Each setting gets `limit`."""
    outcomes: list[float | str] = []
    settings = 1
    while len(outcomes) < settings:
        ours, theirs = multiprocessing.Pipe()
        arguments = (prepare, len(outcomes), circuit, conditions, theirs)
        process = multiprocessing.Process(target=peer_process, args=arguments)
        process.start()
        theirs.close()
        settings = ours.recv()
        try:
            outcomes.append(ours.recv() if ours.poll(limit + REPEAT_SECONDS) else STOPPED)
        except EOFError:
            outcomes.append("crashed")
        process.kill()
        process.join()
    times = [outcome for outcome in outcomes if isinstance(outcome, float)]
    return min(times) if times else outcomes[0]


def mean_text(ratios: list[float], is_bound: bool) -> str:
    return f"{'>' * is_bound}{statistics.geometric_mean(ratios):.1f}x" if ratios else ""


def run_suite(
    name: str, circuits: Iterator[Circuit], peers: dict[str, Prepare], conditions: Conditions
) -> None:
    print(f"\n{name}: seconds on {conditions.threads} threads, and each peer's time over qlathe's")
    print(f"{'':24}{'qubits':>7}{'gates':>8}{'qlathe':>9}" + "".join(f"{p:>19}" for p in peers))
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    bounded: set[str] = set()
    for circuit in circuits:
        ours = time_qlathe(circuit, conditions)
        limit = conditions.patience * ours if conditions.patience else conditions.timeout
        line = f"{circuit.name:24}{circuit.qubits:7}{len(circuit.gates):8}{ours:9.3f}"
        for peer, prepare in peers.items():
            theirs = time_peer(prepare, circuit, conditions, limit)
            mark = ">" if theirs == STOPPED and conditions.patience else ""
            if mark:
                theirs = limit
                bounded.add(peer)
            if isinstance(theirs, str):
                line += f"{theirs:>19}"
            else:
                ratios[peer].append(theirs / ours)
                line += f"{mark}{theirs:.3f}".rjust(11) + f"{mark}{theirs / ours:.1f}x".rjust(8)
        print(line, flush=True)
    means = "".join(f"{mean_text(ratios[peer], peer in bounded):>19}" for peer in peers)
    print(f"{'geometric mean, where there is a ratio':48}{means}")


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--suite", choices=list(PEERS), nargs="+", default=list(PEERS))
    parser.add_argument("--peers", nargs="+", help="default: all")
    parser.add_argument("--qubits", type=int, nargs="+", default=[20], help="of dense circuits")
    parser.add_argument("--layers", type=int, default=20, help="of random dense circuits")
    parser.add_argument("--qasmbench", action="store_true", help="add its 25-qubit dense circuits")
    parser.add_argument("--long", action="store_true", help="add larger sparse and Clifford ones")
    parser.add_argument("--precision", choices=["double", "single"], default="double")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, help="default: by the size of the circuits")
    clocks = parser.add_mutually_exclusive_group()
    clocks.add_argument("--patience", type=float, help="stop a peer at this times qlathe's time")
    clocks.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine, with one thread"
    )
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["QULACS_NUM_THREADS"] = str(arguments.threads)
    growth = 2 ** max(0, max(*arguments.qubits, 25 if arguments.qasmbench else 0) - 20)
    timeout = arguments.timeout or max(120 if arguments.long else 0, 4 * growth)
    memory = max(16 << 30, 4 * growth * (16 << 20))
    clock = cpu_seconds if arguments.cpu_time else time.perf_counter
    conditions = Conditions(
        arguments.threads, arguments.precision, timeout, arguments.patience, memory, clock
    )
    suites = {
        "sparse": sparse_suite(QLATHE, CORPUS, arguments.long),
        "dense": dense_suite(CORPUS, arguments.qubits, arguments.layers, arguments.qasmbench),
        "clifford": clifford_suite(arguments.long),
    }
    for name in arguments.suite:
        peers = {p: job for p, job in PEERS[name].items() if p in (arguments.peers or [p])}
        run_suite(name, suites[name], peers, replace(conditions, is_dense=name == "dense"))


if __name__ == "__main__":
    main()
