"""Input past a limit of docs/limits.md is refused at once, and loops below them copy nothing."""

import gzip
import json
import os
import resource
import subprocess

import numpy as np
import pytest
from conftest import ROOT

COMMAND = ROOT / "build" / "qlathe"
CPU_SECONDS = 20
GIB = 1 << 30
QASM = 'OPENQASM 3; include "stdgates.inc"; '
MARKET = "%%MatrixMarket matrix "


def capped(folder, *words, memory=GIB, **streams):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    return subprocess.run(
        [COMMAND, *words, "--threads", "2"],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
        preexec_fn=limit,
        **streams,
    )


def assert_refused(result, cause):
    assert result.returncode == 2, result.stderr
    assert cause in result.stderr


def run_program(folder, text, **how):
    (folder / "main.qla").write_text(text)
    return capped(folder, "run", "main.qla", "--json", **how)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("for i in range(1e12) { }", "entries"),
        ("let a = zeros([1e5, 1e5])", "entries"),
        ("let a = shuffled(1e12, 1)", "entries"),
        ("let a = linspace(0, 1, 1e12)", "entries"),
        ("let a = kron(eye(300), eye(300))", "entries"),
        ("let a = rbf_kernel(range(1e5), range(1e5))", "entries"),
        ("let a = sample(encode([1, 2]), 1e12)", "entries"),
        ("let a = encode(ones(5e6))", "limit"),
        ("let a = identity(qubits = 1e9)", "qubits"),
        ("output large = zeros(2e7)", "an output"),
        ("while true { }", "million steps"),
        ("while true { solve([[2]], [1]) }", "million steps"),
        ("while true { note(str(random(1, 1)[0]))\nzeros(1e4) }", "million steps"),
        ("def f(n) { return f(n + 1) }\nf(0)", "recursion"),
        ("let s = 'ab'\nwhile true { s = s + s }", "string"),
        ("let s = 'ab'\nwhile true { s = format('{}{}', s, s) }", "string"),
        ("let a = [1]\nwhile true { a = [a, a] }", "nested"),
        ("let A = h\nwhile true { A = A @ A }", "nested"),
        ("import 'main.qla'", "cycle"),
        pytest.param("#" * (1 << 20), "1 MiB", id="long"),
        pytest.param("let a = " + "[" * 10**5 + "]" * 10**5, "nested", id="deep"),
    ],
)
def test_programs(tmp_path, text, cause):
    assert_refused(run_program(tmp_path, text + "\noutput y = 0"), cause)


def test_memory_that_a_program_holds(tmp_path):
    text = "let a = []\nwhile true { a = append(a, zeros(1e7)) }\noutput y = 0"
    assert_refused(run_program(tmp_path, text, memory=3 * GIB), "2 GiB")
    assert_refused(run_program(tmp_path, text, memory=GIB // 2), "out of memory")


def npy(shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + bytes(8)


@pytest.mark.parametrize(
    ("reader", "contents", "cause"),
    [
        ("read", npy((10**6, 10**6)), "limit"),
        ("read", npy((8000, 8000)), "8 bytes of data"),
        ("read", MARKET + "array real general\n8000 8000\n1\n", "after 1 of"),
        ("read", MARKET + "array real general\n1000000 1000000\n1\n", "limit"),
        ("read", MARKET + "coordinate real general\n9 9 60000000\n1 1 1\n", "after 1 of"),
        ("read", MARKET + "coordinate real general\n9 9 1000000000000\n", "number of entries"),
        ("read", MARKET + "coordinate real general\n2000000000 1 1\n1 1 1\n", "limit"),
        ("read", "1," * 10**5 + "1\n" + "1,2\n" * 10**5, "limit"),
        ("read", "1," * (1 << 24) + "1\n", "limit"),
        ("read_graph", MARKET + "coordinate pattern general\n1000000 1000000 0\n", "32768"),
        ("read_graph", "".join(f"{i} {i + 1}\n" for i in range(40000)), "32768"),
        ("read_graph", "a " * 10**6, "64 KiB"),
    ],
    ids=lambda value: value if len(value) < 20 else "file",
)
def test_data_files(tmp_path, reader, contents, cause):
    (tmp_path / "x").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    assert_refused(run_program(tmp_path, f"output y = len({reader}('x'))"), cause)


def test_a_gzip_bomb(tmp_path):
    (tmp_path / "x.gz").write_bytes(gzip.compress(b"0\n" * (1 << 20)) * 5000)
    assert_refused(run_program(tmp_path, "output y = read('x.gz')", memory=GIB // 2), "1024 MiB")


def sparse_file(path):
    with open(path, "wb") as file:
        file.truncate(2 * GIB)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("/dev/zero"), "device"),
        (os.mkdir, "directory"),
        (sparse_file, "limit"),
        (lambda path: path.symlink_to(path), "symbolic links"),
    ],
    ids=["device", "folder", "huge", "loop"],
)
def test_what_is_no_plain_file(tmp_path, make, cause):
    make(tmp_path / "x.qla")
    for use in ("read('x.qla')", "read_graph('x.qla')", "qasm('x.qla')", "import 'x.qla'"):
        assert_refused(run_program(tmp_path, use + "\noutput y = 0"), cause)
    assert_refused(capped(tmp_path, "count", "x.qla"), cause)
    counts = ("estimate", "--counts", "qubits=9,t=9")
    assert capped(tmp_path, *counts, "--hardware", "x.qla").returncode == 2
    (tmp_path / "main.qasm").write_text('include "x.qla";')
    assert capped(tmp_path, "count", "main.qasm").returncode == 2


def test_a_pipe_is_read_unless_nothing_writes_to_it(tmp_path):
    result = run_program(tmp_path, "output y = sum(read('/dev/stdin'))", input="1.5\n" * 10**5)
    assert json.loads(result.stdout)["outputs"]["y"]["value"] == 150000
    os.mkfifo(tmp_path / "x")
    assert_refused(run_program(tmp_path, "output y = read('x')"), "nothing writes")


DOUBLING = "gate g0 a { t a; h a; }" + "".join(
    f"gate g{i + 1} a {{ g{i} a; g{i} a; }}" for i in range(60)
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.qasm", QASM + "qubit[1000000000] q;", "1048576"),
        ("x.qasm", QASM + "array[int, 100000, 100000] a;", "4194304"),
        ("x.qasm", QASM + "qubit q; while (true) { h q; }", "while"),
        ("x.qasm", QASM + "def f(int n) { f(n + 1); } f(0);", "deep"),
        ("x.qasm", 'include "x.qasm";', "cycle"),
        ("x.qasm", QASM + "qubit q; rz(" + "(" * 10**5 + "1" + ")" * 10**5 + ") q;", "400"),
        ("x.ll", "@a = global " + "[1 x " * 10**5 + "i8" + "]" * 10**5, "256"),
        (
            "x.ir",
            "qlathe-ir 1\nentry @m\nfunction @m { register q[20000000] operand gates { } }",
            "16777216",
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "text",
)
def test_circuit_files(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert_refused(capped(tmp_path, "count", name), cause)


def test_nested_definitions_are_counted_but_not_written_out(tmp_path):
    (tmp_path / "x.qasm").write_text(QASM + DOUBLING + "qubit q; g60 q;")
    counted = capped(tmp_path, "count", "x.qasm", "-O0", "--json")
    assert json.loads(counted.stdout)["total"]["t"] == 2**60
    assert_refused(capped(tmp_path, "compile", "x.qasm", "-O0", "--flat"), "operations")


@pytest.mark.parametrize("flag", ["--hardware", "--checkpoint"])
def test_deep_json(tmp_path, flag):
    (tmp_path / "x.json").write_text("[" * 300000 + "]" * 300000)
    (tmp_path / "main.qla").write_text("output c = circuit(t, 0)")
    command = "run" if flag == "--checkpoint" else "estimate"
    assert_refused(capped(tmp_path, command, "main.qla", flag, "x.json"), "x.json")


# Each would pass the limit on steps if a turn copied what it changes.
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("let a = []\nfor i in range(1e5) { a = append(a, i) }\noutput y = sum(a)", 4999950000),
        ("let a = zeros(1e5)\nfor i in range(1e5) { a[i] += i }\noutput y = sum(a)", 4999950000),
        (
            "let a = [[], []]\nfor i in range(1e5) { a[i % 2] = append(a[i % 2], 1) }\n"
            "output y = len(a[1])",
            50000,
        ),
        (
            "let a = ones([2, 1e5])\nfor i in range(1e5) { a[1][i] = a[0][i] + i }\n"
            "output y = sum(a[1])",
            5000050000,
        ),
        ("let s = ''\nfor i in range(1e5) { s += 'ab' + 'c' }\noutput y = len(s)", 300000),
        ("for i in range(2e4) { note(str(i)) }\noutput y = 1", 1),
    ],
    ids=["append", "assign", "append to an item", "row then column", "join", "notes"],
)
def test_a_loop_changes_a_value_in_place(tmp_path, text, value):
    result = run_program(tmp_path, text)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["outputs"]["y"]["value"] == value


def test_a_change_in_place_leaves_copies_alone(tmp_path):
    text = """let s = 'a'; let t = s; s += 'b'; s = s + s + t
        let a = [[1], [2]]; let b = a; let c = a[0]; a[0] = append(a[0], 3)
        let m = eye(2); let n = m; m[0][1] = 5
        output y = format('{} {} {} {} {} {} {}', s, t, a[0], b[0], c, m[0], n[0])"""
    outputs = json.loads(run_program(tmp_path, text).stdout)["outputs"]
    assert outputs["y"]["value"] == "ababa a [1, 3] [1] [1] [1, 5] [1, 0]"


def test_only_the_columns_that_are_read_take_memory(tmp_path):
    row = ",".join(map(str, np.arange(1000) % 10)) + "\n"
    (tmp_path / "x.csv").write_text(row * 20000)
    text = "output y = sum(read('x.csv', columns = [3, -1]))"
    result = run_program(tmp_path, text, memory=GIB // 3)
    assert json.loads(result.stdout)["outputs"]["y"]["value"] == 12 * 20000
