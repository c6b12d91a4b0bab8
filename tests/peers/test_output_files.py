"""No command loses a file: not an earlier output, and not an input."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest
from conftest import ROOT
from test_estimate import HARDWARE

COMMAND = ROOT / "build" / "qlathe"
GATES = 'OPENQASM 3; include "stdgates.inc"; include "gates.inc"; qubit[2] q; twist q[0], q[1];'
INPUTS = {
    "main.qla": """import "tools.qla"
        param n = 2
        let v = encode(read("data.csv")[:n] * len(read_graph("graph.edges")))
        output text = tools.banner
        output a = circuit(v, error = 0.1)
        output b = circuit(qasm("gates.qasm"), error = 0.1)""",
    "tools.qla": f'let banner = "{"x" * 300}"',
    "data.csv": "1\n2\n3\n4\n",
    "graph.edges": "0 1\n",
    "gates.qasm": GATES,
    "gates.inc": "gate twist a, b { h a; t a; cx a, b; }",
    "hardware.json": json.dumps(HARDWARE),
    "train.qla": 'checkpoint("w", [range(100)])\noutput done = 1',
}
WRITERS = [
    "compile main.qla --output a -o OUT",
    "compile main.qla --output a --emit qir -o OUT",
    "compile main.qla --output a --emit ir -o OUT",
    "compile gates.qasm --emit qasm2 -o OUT",
    "run main.qla --save text=OUT",
    "estimate main.qla --schedule OUT",
    "estimate main.qla --picture OUT",
    "report main.qla --no-run --no-layout -o OUT",
    "sweep main.qla --over n=2,3 -o OUT",
    "sweep main.qla --over n=2,3 --plot OUT",
]


@pytest.fixture
def folder(tmp_path):
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def attempt(folder, line, limits=(), **streams):
    def limit():
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(
        [COMMAND, *line.split()], cwd=folder, text=True, timeout=120, preexec_fn=limit, **streams
    )


def contents(folder):
    """But for the journal, from which a sweep that failed goes on."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".journal")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def assert_refused(folder, line, cause, **how):
    before = contents(folder)
    result = attempt(folder, line, **how)
    assert result.returncode == 2, result.stderr
    assert cause in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("line", [*WRITERS, "run train.qla --checkpoint OUT"])
def test_a_full_disk_leaves_the_earlier_file(folder, line):
    assert attempt(folder, line).returncode == 0
    assert_refused(folder, line, "cannot write", limits=[(resource.RLIMIT_FSIZE, 60)])


def test_a_full_disk_leaves_all_of_an_earlier_folder(folder):
    line = "compile main.qla -o out/"
    assert attempt(folder, line).returncode == 0
    (folder / "main.qla").write_text(
        "output a = circuit(h, error = 0)\noutput b = circuit(rz(1), error = 1e-9)"
    )
    assert_refused(folder, line, "b.qasm", limits=[(resource.RLIMIT_FSIZE, 1000)])


def test_a_folder_may_have_more_files_than_can_be_open(folder):
    (folder / "many.qla").write_text("\n".join(f"output c{i} = circuit(h, 0)" for i in range(120)))
    result = attempt(folder, "compile many.qla -o out/", [(resource.RLIMIT_NOFILE, 100)])
    assert result.returncode == 0, result.stderr
    assert len(list((folder / "out").iterdir())) == 120


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("output", ["out/long.qasm", "out/"])
def test_a_kill_leaves_the_earlier_file_and_nothing_else(folder, stop, output):
    (folder / "out").mkdir()
    (folder / "out" / "long.qasm").write_text("earlier")
    (folder / "long.qasm").write_text(
        'OPENQASM 3; include "stdgates.inc"; qubit q; for int i in [1:20000000] { h q; t q; }'
    )
    before = contents(folder)
    words = [COMMAND, "compile", "long.qasm", "-O0", "--flat", "-o", output]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and not has_written(child.pid):
            time.sleep(0.002)
        child.send_signal(stop)
    assert child.returncode != 0
    assert contents(folder) == before


def has_written(pid):
    with open(f"/proc/{pid}/io") as figures:
        return int(re.search(r"wchar: (\d+)", figures.read())[1]) > 10**5


@pytest.mark.parametrize(
    "line",
    [
        "run main.qla",
        "count main.qla --json",
        "compile gates.qasm",
        "compile gates.qasm -o /dev/stdout",
        "estimate gates.qasm",
        "verify gates.qasm",
        "opt gates.qasm",
        "sweep main.qla --over n=2,3",
        "--help",
    ],
)
def test_failure_to_write_standard_output_is_an_error(folder, line):
    with open(folder / "printed", "w") as file:
        result = attempt(folder, line, [(resource.RLIMIT_FSIZE, 10)], stdout=file)
    assert result.returncode == 2
    assert "cannot write" in result.stderr
    reader, writer = os.pipe()
    os.close(reader)
    assert attempt(folder, line, stdout=writer).returncode == -signal.SIGPIPE
    os.close(writer)


def test_a_closed_pipe_leaves_a_saved_file_whole(folder):
    (folder / "OUT").write_text("earlier")
    reader, writer = os.pipe()
    os.close(reader)
    attempt(folder, "run main.qla --save text=OUT", stdout=writer)
    os.close(writer)
    assert (folder / "OUT").read_text() in ("earlier", "x" * 300 + "\n")


def test_nothing_printed_goes_into_a_file_when_standard_output_is_closed(folder):
    (folder / "long.qla").write_text('output numbers = range(1e5)\noutput text = "kept"')
    shell = f"'{COMMAND}' run long.qla --json --save text=OUT >&-"
    result = subprocess.run(shell, shell=True, cwd=folder, capture_output=True, check=False)
    assert result.returncode == 2
    assert (folder / "OUT").read_text() == "kept\n"


@pytest.mark.parametrize("line", [line for line in WRITERS if "--output" not in line])
def test_no_command_overwrites_an_input(folder, line):
    for name in ("gates.qasm", "gates.inc"):
        assert_refused(folder, line.replace("OUT", name), "is an input")
    if not line.startswith(("run", "sweep")):
        line += " --hardware hardware.json"
        assert_refused(folder, line.replace("OUT", "hardware.json"), "is an input")


@pytest.mark.parametrize("name", ["main.qla", "tools.qla", "data.csv", "graph.edges"])
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_any_name(folder, name, link):
    (folder / "out").mkdir()
    link(folder / name, folder / "out" / "a.qasm")
    for output in (name, f"out/../{name}", "out/a.qasm", "out/"):
        assert_refused(folder, f"compile main.qla --output a -o {output}", "is an input")


def test_a_sweep_spares_its_hardware_and_the_inputs_of_points_that_fail(folder):
    (folder / "pick.qla").write_text('param f = "data.csv"\noutput a = circuit(encode(read(f)), 1)')
    assert_refused(folder, "sweep pick.qla --over f=data.csv,tools.qla -o tools.qla", "is an input")
    line = "sweep main.qla --over n=2,3 --estimate --hardware hardware.json -o hardware.json"
    assert_refused(folder, line, "is an input")


def test_a_checkpoint_replaces_no_other_file(folder):
    assert_refused(folder, "run train.qla --checkpoint data.csv", "no checkpoint")


@pytest.mark.parametrize(
    "line",
    [
        "estimate main.qla --schedule OUT --picture ./OUT",
        "sweep main.qla --over n=2,3 -o OUT --plot link",
        "run main.qla --save text=OUT --save text=link",
    ],
)
def test_two_outputs_cannot_share_a_file(folder, line):
    (folder / "link").symlink_to("OUT")
    assert_refused(folder, line, "two outputs")


@pytest.mark.parametrize("name", ["../escaped", "{}/escaped"])
def test_the_name_of_a_circuit_cannot_lead_out_of_the_folder(folder, name):
    text = attempt(folder, "opt gates.qasm").stdout
    renamed = re.sub(r"^module .*", f'module "{name.format(folder)}"', text, flags=re.M)
    assert renamed != text
    (folder / "named.ir").write_text(renamed)
    before = contents(folder)
    assert attempt(folder, "compile named.ir -o out/").returncode == 0
    (written,) = contents(folder).keys() - before.keys()
    assert str(written.parent) == "out"


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_program_only_reads_files(folder):
    calls = "trace=%file,%network,%process"
    words = ["strace", "-f", "-qq", "-o", "calls", "-e", calls, COMMAND, "run", "main.qla"]
    subprocess.run(words, cwd=folder, capture_output=True, check=True)
    lines = (folder / "calls").read_text().splitlines()[1:]
    made = {found[1] for line in lines if (found := re.match(r"\d+\s+(\w+)\(", line))}
    harmless = r"openat|\w*stat\w*|readlink\w*|f?access\w*|getcwd|exit\w*|clone3?"
    assert not {call for call in made if not re.fullmatch(harmless, call)}
    assert all("O_RDONLY" in line for line in lines if "openat(" in line)
    assert all("CLONE_THREAD" in line for line in lines if re.search(r"clone3?\(", line))
