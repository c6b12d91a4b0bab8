"""The installed Python package, against the command line, NumPy and Qiskit."""

import os
import signal
import threading
import time

import nbclient
import nbformat
import networkx as nx
import numpy as np
import pytest
import qlathe as q
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import Operator
from scipy import sparse

ENDLESS = {
    "evaluating": "let x = 0\nwhile true { x = sum(eigvalsh(eye(60))) }\noutput y = x",
    "compiling": """
        let A = encode(normal([256, 256], 1))
        let v = encode(normal(256, 2))
        def f(i) { return estimate(adjoint(v) @ A @ (v + i * basis(i, 256)), 0.1) }
        output y = map(f, range(200))
    """,
}


def value_of(expression):
    return q.run(expression).outputs.result.value


def test_commands_give_what_the_command_line_gives(qlathe, examples):
    path = examples / "gpr.qla"
    flags = ["--set", "rows=4", "--output", "mean"]
    for command in ("run", "count", "estimate", "verify"):
        result = getattr(q, command)(path, params={"rows": np.int64(4)}, output="mean")
        assert result == qlathe.json(command, path, *flags)
        assert "<table>" in result._repr_html_()
    assert q.compile(path, {"rows": 4}, output="mean") == qlathe("compile", path, *flags)


def test_a_system_built_with_operators():
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(3, 3)) + 3 * np.eye(3), rng.normal(size=3)
    solution = q.inverse(q.encode(a) + np.float64(0.5) * q.identity(3)) @ q.encode(b)
    found = q.run({"x": q.tomography(solution, 0.05, confidence=0.999)}).outputs.x
    wanted = np.linalg.solve(a + 0.5 * np.eye(3), b)
    np.testing.assert_allclose(found.reference, wanted)
    assert np.linalg.norm(found.value - wanted) <= 0.05


def test_python_functions_and_the_library():
    h = np.diag([0.2, -0.7])
    v = q.basis(1, 2)
    overlap = q.adjoint(v) @ q.apply(lambda t: np.exp(1j * t), q.encode(h)) @ v
    assert abs(value_of(q.estimate(overlap, 0.02, 0.999)) - np.exp(-0.7j)) <= 0.02
    distance = q.centroid.distance([1, 2], np.eye(2), within=0.02, confidence=0.999)
    assert value_of(distance) == pytest.approx(np.hypot(0.5, 1.5), abs=0.02)


def test_expressions_follow_pythons_precedence():
    x = q.range(1, 5)
    nested = q.map(lambda a: q.sum(q.map(lambda b: a * b, x)), x[::-2])
    assert value_of(nested).tolist() == [40, 20]
    assert value_of((-2) ** x - (2 ^ x)).tolist() == [(-2) ** i - (2 ^ i) for i in range(1, 5)]
    for _ in range(3000):
        x = x + 1
    assert value_of(x[0]) == 3001


@pytest.mark.parametrize(
    "given",
    [
        np.arange(6).reshape(2, 3),
        np.asfortranarray(np.arange(6.0).reshape(3, 2))[::-1],
        np.ones((3, 1), dtype=bool),
        np.array([[1j, 2]], dtype=np.complex64),
        np.float32(0.5),
        np.array(7),
        [[1, 2], [3, -4.5]],
        [[0.25] * 10] * 10,
        sparse.csr_array([[0, 2.0, 0], [1, 0, 0]]),
        sparse.coo_matrix(([1, 2], ([0, 0], [1, 1])), shape=(2, 2)),
    ],
    ids=lambda given: type(given).__name__,
)
def test_parameters_arrive_whole(given):
    found = q.run("param x = none\noutput y = array(x)", {"x": given}).outputs.y.value
    wanted = given.toarray() if sparse.issparse(given) else np.asarray(given)
    np.testing.assert_array_equal(found, wanted)
    assert np.shape(found) == wanted.shape


def test_a_large_sparse_matrix_stays_sparse():
    ring = sparse.eye_array(2**14, k=1)
    assert q.count(q.circuit(q.encode(ring), 1e-2)).circuits[0].alpha == pytest.approx(1, abs=0.05)


def test_a_graph_stands_in_for_its_file():
    program = """
        import topology
        param data = "none.edges"
        output holes = topology.betti(read_graph(data), 1, within = 0.4)
    """
    graph = nx.relabel_nodes(nx.cycle_graph(5), str)
    assert q.run(program, {"data": graph}).outputs.holes.reference == pytest.approx(1)


def test_circuits_go_to_and_from_qiskit():
    angle = Parameter("angle")
    circuit = QuantumCircuit(2, global_phase=0.3)
    circuit.h(0)
    circuit.cry(angle, 0, 1)
    bound = circuit.assign_parameters([0.7])
    wanted = Operator(bound).data
    column = q.from_qiskit(circuit, [0.7]) @ q.basis(1, 4)
    found = q.run(q.tomography(column, 0.1)).outputs.result
    np.testing.assert_allclose(found.reference, wanted[:, 1], atol=1e-12)

    compiled = q.to_qiskit(bound, error=1e-3, unitary=True, no_ancillas=True)
    assert Operator(compiled).equiv(Operator(bound), atol=1e-3)
    assert q.verify(bound, compiled, error=1e-3).passed
    with pytest.raises(q.CheckFailure) as failure:
        q.verify(bound, circuit.assign_parameters([0.8]))
    assert not failure.value.result.passed


def test_to_qiskit_gives_what_qiskit_reads_from_the_flat_file():
    from qiskit import qasm3

    source = "output u = circuit(encode([3, -1, 2, 5, 1, 4]), error = 0.05)"
    circuit = q.to_qiskit(source)
    assert circuit.count_ops()["if_else"] > 0
    assert circuit == qasm3.loads(q.compile(source, flat=True))


def test_errors_are_those_of_the_command_line(qlathe, tmp_path):
    path = tmp_path / "bad.qla"
    path.write_text("output y = estimate(encode([1, 2]), 0.1)")
    with pytest.raises(q.InputError) as error:
        q.run(path)
    assert str(error.value) == qlathe.attempt("run", path).stderr.rstrip()
    with pytest.raises(q.InputError, match="no parameter 'z'"):
        q.run("param x = 1\noutput y = x", {"z": np.ones(3)})
    with pytest.raises(q.InputError, match="array of numbers"):
        q.run("param x = 1\noutput y = x", {"x": np.array(["a"])})
    with pytest.raises(q.InputError, match="--shoots"):
        q.run(path, shoots=3)


def test_a_notebook_shows_names_as_text():
    page = q.run('output y = "<script>"')._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


@pytest.mark.parametrize("stage", ENDLESS)
def test_a_long_call_lets_other_threads_run_and_stops_on_a_signal(stage):
    def alarm(*_):
        raise TimeoutError

    # The timer's thread can send the signal only if the call has released the interpreter's lock.
    previous = signal.signal(signal.SIGUSR1, alarm)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGUSR1))
    start = time.process_time()
    timer.start()
    with pytest.raises(TimeoutError):
        q.count(ENDLESS[stage])
    signal.signal(signal.SIGUSR1, previous)
    assert time.process_time() - start < 10
    assert value_of(q.sum([1, 2])) == 3


def test_the_tutorial(examples):
    notebook = nbformat.read(examples / "tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=examples)
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("text/html" in output.get("data", {}) for output in shown) == 5
