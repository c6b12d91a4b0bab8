"""Checks on the library's outputs that several test files share."""

import json

import numpy as np


def array(value):
    return np.array(value, dtype=float)


def assert_outputs(qlathe, path, expected, within=None):
    """Each reference is the expected value, and each simulated value is within its error bar.

    The programs ask for a confidence of 0.999, so no miss is allowed for.
    """
    outputs = qlathe.json("run", path)["outputs"]
    assert outputs.keys() == expected.keys()
    for name, output in outputs.items():
        wanted = array(expected[name])
        np.testing.assert_allclose(output["reference"], wanted, rtol=1e-6, atol=1e-7, err_msg=name)
        assert np.linalg.norm(array(output["value"]) - wanted) <= output["within"] + 1e-9, name
        assert within is None or output["within"] <= within * (1 + 1e-9), name


def assert_rivals(qlathe, path, expected, within):
    """Every rival's answer is near the expected one; returns the rivals."""
    rivals = qlathe.json("count", path, "--classical")["rivals"]
    assert {rival["output"] for rival in rivals} == expected.keys()
    for rival in rivals:
        error = np.linalg.norm(array(rival["value"]) - array(expected[rival["output"]]))
        assert error <= (within if "sample" in rival["name"] else 1e-7), rival
    return rivals


def assert_shared_program(qlathe, shared, name):
    path = shared / "programs" / f"{name}.qla"
    expected = json.loads((shared / "programs" / "expected.json").read_text())[name]
    assert_outputs(qlathe, path, expected)
    assert qlathe.json("verify", path)["passed"]


def assert_refused(qlathe, path, cause, line=None):
    result = qlathe.attempt("count", path)
    assert result.returncode == 2
    assert cause in result.stderr
    assert result.stderr.startswith(f"{path}:{line}:" if line else str(path))
    assert "<library>" not in result.stderr
