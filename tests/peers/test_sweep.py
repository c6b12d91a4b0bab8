"""`qlathe sweep`, on threads and on a Dask cluster."""

import csv
import io
import json
import os
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import qlathe as q
from conftest import ROOT
from distributed import Client, LocalCluster, SchedulerPlugin

PROGRAM = """
param n = 4
param within = 0.1
param name = "a"
param data = "scale.csv"
let v = encode(normal(n, 1) * read(data)[0])
output y = estimate_norm(v, within)
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scale.csv").write_text("1\n2\n")
    (tmp_path / "norm.qla").write_text(PROGRAM)
    return tmp_path / "norm.qla"


def test_each_point_is_what_count_and_estimate_give(qlathe, path):
    over = ["--over", "n=2**range(1, 3)", "--over", "hardware=qubit_gate_ns_e3,qubit_gate_ns_e4"]
    points = qlathe.json("sweep", path, *over)["points"]
    assert [point["at"]["n"] for point in points] == [2, 2, 4, 4]
    flags = ["--set", "n=4"]
    assert points[3]["t"] == qlathe.json("count", path, *flags)["total"]["t"]
    machine = qlathe.json("estimate", path, *flags, "--hardware", "qubit_gate_ns_e4")
    assert points[3]["physical_qubits"] == machine["physical_qubits"]
    assert qlathe("sweep", path, *over, "--threads", 1) == qlathe("sweep", path, *over)


def test_exponents_and_the_plot(qlathe, path):
    over = ["--over", "within=0.1,0.01,0.001", "--over", "name=<script>,b"]
    found = qlathe.json("sweep", path, *over, "--plot", path.with_suffix(".svg"))
    x, y = np.log([[point["at"]["within"], point["t"]] for point in found["points"]]).T
    assert found["exponents"]["within"]["t"] == pytest.approx(np.polyfit(x, y, 1)[0])
    texts = list(ElementTree.parse(path.with_suffix(".svg")).getroot().itertext())
    assert "name = <script>" in texts


def test_a_failed_point_is_recorded_and_formulas_stay_text(qlathe, path):
    table = qlathe("sweep", path, "--over", "within=0.1,-1", "--over", "name==1+1")
    good, bad = csv.DictReader(io.StringIO(table))
    assert (good["name"], good["failed"], bad["within"], bad["t"]) == ("'=1+1", "", "-1", "")
    assert "must be positive" in bad["failed"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--over", "m=1,2"], "no parameter 'm'"),
        (["--over", "n"], "NAME=VALUES"),
        (["--over", "n=1,,2"], "lacks a value"),
        (["--over", "name='a,b"], "not closed"),
        (["--over", "n=range(400)", "--over", "within=range(400)"], "limit of 100000 points"),
        (["--over", "name=a,b", "--plot", "unwritten.svg"], "a plot needs"),
    ],
)
def test_bad_grids(qlathe, path, flags, cause):
    result = qlathe.attempt("sweep", path, *flags)
    assert result.returncode == 2 and cause in result.stderr


def test_labels_stay_text(qlathe, path):
    points = qlathe.json("sweep", path, "--over", "name=it's,007,b's")["points"]
    assert [point["at"]["name"] for point in points] == ["it's", "007", "b's"]
    sweep = qlathe.json("sweep", path, "--over", "name=1e3,1.10,2")
    assert [point["at"]["name"] for point in sweep["points"]] == ["1e3", "1.10", "2"]
    assert sweep["exponents"] == {}


def test_an_axis_that_is_both_a_flag_and_a_param_is_refused(qlathe, path):
    path.write_text("param failure = 0.1\n" + PROGRAM)
    result = qlathe.attempt("sweep", path, "--over", "failure=0.1,0.01")
    assert result.returncode == 2 and "rename the param" in result.stderr


def test_the_file_of_an_axis_is_not_overwritten(qlathe, path):
    grid = path.with_name("grid.csv")
    grid.write_text("2\n4\n")
    result = qlathe.attempt("sweep", path, "--over", f'n=read("{grid}")', "-o", grid)
    assert result.returncode == 2 and grid.read_text() == "2\n4\n"


def test_a_file_past_the_limit_fails_only_its_point(qlathe, path):
    with path.with_name("huge.csv").open("w") as file:
        file.truncate(2**31)
    files = f"data={path.with_name('scale.csv')},{path.with_name('huge.csv')}"
    good, bad = qlathe.json("sweep", path, "--over", files)["points"]
    assert good["failed"] is None and "larger than the limit" in bad["failed"]


@pytest.mark.parametrize("edited", [False, True])
def test_a_killed_sweep_goes_on(qlathe, path, edited):
    out, journal = path.with_suffix(".json"), path.with_suffix(".json.journal")
    words = ["sweep", path, "--over", "n=range(20, 60)"]
    child = subprocess.Popen([ROOT / "build" / "qlathe", *words, "-o", out, "--threads", "1"])
    while child.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 3):
        time.sleep(0.002)
    child.kill()
    assert child.wait() == -signal.SIGKILL
    done = journal.read_text().count("\n") - 1
    with journal.open("a") as file:
        file.write('0123 {"figures": {"t"')
    if edited:
        path.with_name("scale.csv").write_text("3\n2\n")
    remarks = qlathe.attempt(*words, "-o", out).stderr
    assert (f"{done} of the 40 points were already done" in remarks) != edited
    assert json.loads(out.read_text()) == qlathe.json(*words)
    assert not journal.exists()


def test_a_cluster_gives_the_serial_result_though_a_worker_dies(path):
    class KillOne(SchedulerPlugin):
        """Kills the worker that finishes the fifth task."""

        finished = 0

        def __init__(self, pids):
            self.pids = pids

        def transition(self, key, start, finish, *args, worker=None, **kwargs):
            self.finished += finish == "memory"
            if finish == "memory" and self.finished == 5:
                os.kill(self.pids[worker], signal.SIGKILL)

    over = {"n": [0, *range(20, 44)]}
    params = {"data": np.array([2.0, 1])}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        pids = client.run(os.getpid)
        cluster.scheduler.add_plugin(KillOne(pids))
        spread = q.sweep(path, over, params, client=client)
        assert client.run(os.getpid) != pids
    assert spread == q.sweep(path, over, params, threads=1)
    assert [point.failed is None for point in spread.points] == [False] + [True] * 24
