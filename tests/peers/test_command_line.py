"""Mistakes of usage, and the reference that the command prints."""

import math
import re

import pytest
from conftest import ROOT


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cuont", "a.qla"], "did you mean 'count'"),
        (["a.qla"], "'a.qla' is no command"),
        (["run", "a.qla", "--seeds", "3"], "did you mean '--seed'"),
        (["count", "a.qla", "--per_pass"], "did you mean '--per-pass'"),
        (["run"], "FILE is required"),
        (["describe", "svm.scor"], "did you mean 'svm.score'"),
        (["describe", "svn.score"], "did you mean 'svm'"),
        (["describe", "invers"], "did you mean 'inverse'"),
    ],
)
def test_a_mistake_is_named(qlathe, words, message):
    result = qlathe.attempt(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_flag_that_a_program_ignores_gets_a_note(qlathe, program):
    path = program("output y = 1")
    assert "--error is for circuit files" in qlathe.attempt("run", path, "--error", 0.1).stderr
    assert qlathe.attempt("run", path).stderr == ""


def test_json_keeps_infinities(qlathe, program):
    output = qlathe.json("run", program("output y = [inf, 1, -inf]"))["outputs"]["y"]
    assert output["value"] == [math.inf, 1, -math.inf]


@pytest.mark.parametrize("path", sorted((ROOT / "library").glob("*.qla")), ids=lambda p: p.stem)
def test_describe_lists_each_public_function(qlathe, path):
    listed = set(re.findall(r"^\| `\w+\.(\w+)\(", qlathe("describe", path.stem), re.M))
    assert listed >= set(re.findall(r"^def ([a-z]\w*)", path.read_text(), re.M))
    assert not any(name.startswith("_") for name in listed)


@pytest.mark.parametrize("name", ["flat.qasm", "flat.qasm2", "flat.ll", "flat.bc"])
def test_a_flat_export_that_measures_is_held_to_its_source(qlathe, program, tmp_path, name):
    text = "output state = circuit(encode([1, 2, 3, 4, {}, 6, 7, 8, 9]), 1e-2)"
    qlathe("compile", program(text.format(5)), "--flat", "-o", tmp_path / name)
    qlathe("verify", program(text.format(5)), tmp_path / name)
    assert qlathe.attempt("verify", program(text.format(5.1)), tmp_path / name).returncode == 1
