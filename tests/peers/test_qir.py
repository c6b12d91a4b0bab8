"""QIR in and out, against qir-runner and PyQIR."""

import math
import os
import random
import re
import subprocess
from collections import Counter

import pyqir
import pytest
import qirrunner
from conftest import ROOT
from qir_programs import random_program

SHOTS = 400

# Every file of the corpus is read and compiled. The value is the profile of what is written.
CORPUS = {
    "pyqir/5_bit_random_number.ll": "base",
    "pyqir/switch_instr.ll": "adaptive",
    "pyqir/teleportchain.baseprofile.bc": "adaptive",
    "pyqir/test_nested_blocks.ll": "adaptive",
    "pytket-qir/test_pytket_qir_19-QIRProfile.BASE.ll": "base",
    "pytket-qir/test_pytket_qir_conditional_3-QIRProfile.AZUREADAPTIVE.ll": "adaptive",
    "qdk/adaptive/BernsteinVaziraniNISQ.ll": "adaptive",
    "qdk/adaptive/LoopOverArrays.ll": "adaptive",
    "qdk/adaptive/RUS.ll": "adaptive",
    "qdk/adaptive/SampleTeleport.ll": "adaptive",
    "qdk/adaptive_ri/IntrinsicCCNOT.ll": "adaptive",
    "qdk/adaptive_ri/SampleTeleport.ll": "adaptive",
    "qdk/adaptive_ri/ThreeQubitRepetitionCode.ll": "adaptive",
    "qdk/adaptive_rif/Doubles.ll": "adaptive",
    "qir-qis/adaptive_cond_loop.ll": "adaptive",
    "qir-qis/adaptive_iter_fn.ll": "adaptive",
    "qir-qis/base.ll": "base",
    "qir-qis/dynamic_qubit_alloc.ll": "base",
    "qir-qis/qir2_base.ll": "base",
    "qir-runner/barrier.bc": "base",
    "qir-runner/random-bit.bc": "adaptive",
    "qir-runner/teleportation.ll": "adaptive",
    "qir-spec/adaptive_profile.ll": "adaptive",
    "qir-spec/base_profile.ll": "base",
    "qiree/bit_flip_error_correction.ll": "adaptive",
    "qiree/bv1101.ll": "base",
    "qiree/loop.ll": "base",
    "qiree/phaseest.ll": "adaptive",
}

# Worked out by hand, where qir-runner cannot link the file or the file records nothing.
KNOWN = {
    # One qubit in |+>.
    "qir-qis/dynamic_qubit_alloc.ll": Counter({(0,): SHOTS // 2, (1,): SHOTS // 2}),
    # Half of a Bell pair is teleported, so the halves agree: true, sign-extended to 8 bits.
    "pyqir/teleportchain.baseprofile.bc": Counter({(255,): SHOTS}),
    # It reads three results, and never measures.
    "pyqir/test_nested_blocks.ll": Counter({(0, 0, 0): SHOTS}),
}


def number(text):
    return int(text) if re.fullmatch(r"-?\d+", text) else float(text)


def run_with_peer(path, shots=SHOTS):
    """Counts of the tuples of recorded values."""
    lines = []
    qirrunner.run(str(path), shots=shots, rng_seed=7, output_fn=lambda out: lines.append(str(out)))
    counts, values = Counter(), []
    for fields in (line.split("\t") for line in "\n".join(lines).splitlines()):
        if fields[0] == "END":
            counts[tuple(values)] += 1
            values = []
        elif fields[0] == "OUTPUT" and fields[1] not in ("ARRAY", "TUPLE"):
            values.append(fields[2] == "true" if fields[1] == "BOOL" else number(fields[2]))
    return counts


def run_with_qlathe(qlathe, path, *flags, shots=SHOTS):
    """The same. A shot is printed with its last output first, and its last bit first."""
    outputs = re.findall(r"^output .*kind: (\w+)", qlathe("opt", path), re.MULTILINE)
    counts = Counter()
    for shot, count in qlathe.json("run", path, "--shots", shots, *flags)["counts"].items():
        values = []
        for kind, text in zip(outputs, reversed(shot.split()), strict=True):
            values += map(int, reversed(text)) if kind == "bits" else [number(text)]
        counts[tuple(values)] += count
    return counts


def assert_same_distribution(left, right):
    """Within four and a half standard deviations of the difference, for every outcome."""
    assert left.total() == right.total() == SHOTS
    for outcome in left | right:
        both = left[outcome] + right[outcome]
        spread = math.sqrt(both * (1 - both / (2 * SHOTS)))
        assert abs(left[outcome] - right[outcome]) <= 4.5 * spread, (outcome, left, right)


def load_with_pyqir(path):
    if path.suffix == ".bc":
        module = pyqir.Module.from_bitcode(pyqir.Context(), path.read_bytes())
    else:
        module = pyqir.Module.from_ir(pyqir.Context(), path.read_text())
    assert module.verify() is None
    (entry,) = filter(pyqir.is_entry_point, module.functions)
    return module, entry


def profile_of(entry):
    return entry.attributes.func["qir_profiles"].string_value.removesuffix("_profile")


def test_the_table_lists_the_whole_corpus(shared):
    root = shared / "corpus" / "qir"
    assert {str(path.relative_to(root)) for path in root.rglob("*.*")} == set(CORPUS)


@pytest.mark.parametrize("name", CORPUS)
def test_a_corpus_file_keeps_its_distribution(qlathe, shared, tmp_path, name):
    source = shared / "corpus" / "qir" / name
    expected = KNOWN.get(name) or run_with_peer(source)
    assert_same_distribution(run_with_qlathe(qlathe, source), expected)
    for suffix in (".ll", ".bc"):
        written, again = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
        qlathe("compile", source, "-o", written)
        assert profile_of(load_with_pyqir(written)[1]) == CORPUS[name]
        qlathe("compile", written, "-O0", "-o", again)
        assert again.read_bytes() == written.read_bytes()
    assert_same_distribution(run_with_peer(written), expected)
    assert_same_distribution(run_with_qlathe(qlathe, written), expected)


@pytest.mark.parametrize("seed", range(25))
def test_tangled_control_flow_gives_the_same_numbers(qlathe, tmp_path, seed):
    source, written = tmp_path / "source.ll", tmp_path / "written.bc"
    source.write_text(random_program(seed))
    expected = run_with_peer(source, shots=1)
    assert run_with_qlathe(qlathe, source, shots=1) == expected
    qlathe("compile", source, "-o", written)
    assert run_with_peer(written, shots=1) == expected


def test_guarded_arithmetic_is_defined_for_all_operands(qlathe, tmp_path):
    top = 1 << 63
    cases = [
        ("quotient", 7, 0, 0),
        ("remainder", 7, 0, 7),
        ("signed_quotient", top, 2 * top - 1, -top),
        ("signed_quotient", 2 * top - 7, 2, -3),
        ("signed_remainder", top, 2 * top - 1, 0),
        ("signed_remainder", 2 * top - 7, 0, -7),
        ("shift_left", 1, 64, 0),
        ("shift_right", top, 200, 0),
        ("signed_shift_right", top, 200, -1),
    ]
    values = [f"{name}({left}, plus(zero, {right}))" for name, left, right, _ in cases]
    expected = [value for *_, value in cases]
    for real, value in [("-2.5", -2), ("1e19", 10**19 - 2 * top), ("1e20", 0), ("-1e19", 0)]:
        values.append(f"to_word(add(to_real(zero), {real}))")
        expected.append(value)
    names = [f"v{i}" for i in range(len(values))]
    source, written = tmp_path / "guards.ir", tmp_path / "guards.ll"
    source.write_text(
        "qlathe-ir 1\nentry @main\nfunction @main { register q[1] operand variable zero bit "
        + "".join(f"variable {name} word " for name in names)
        + " ".join(f"result {name}" for name in names)
        + " gates { measure q[0] into zero "
        + " ".join(f"assign {n} = {v}" for n, v in zip(names, values, strict=True))
        + " } }\n"
    )
    qlathe("compile", source, "-O0", "-o", written)
    assert run_with_peer(written, shots=1) == {tuple(expected): 1}


def test_bitcode_from_pyqir_is_read(qlathe, tmp_path):
    module = pyqir.SimpleModule("flip", num_qubits=2, num_results=2)
    gates = pyqir.BasicQisBuilder(module.builder)
    gates.ry(math.pi, module.qubits[0])
    gates.mz(module.qubits[0], module.results[0])
    gates.if_result(module.results[0], zero=lambda: gates.x(module.qubits[1]))
    gates.mz(module.qubits[1], module.results[1])
    path = tmp_path / "flip.bc"
    path.write_bytes(module.bitcode())
    assert qlathe.json("run", path, "--shots", 9)["counts"] == {"01": 9}


def damaged(whole, draw):
    """A few changed bits or bytes, a run moved or removed, or an early end."""
    data = bytearray(whole)
    at, other = draw.randrange(4, len(data)), draw.randrange(4, len(data))
    match draw.randrange(8):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + 4 * draw.randint(1, 8)]
        case 2:
            data[at : at + 8] = data[other : other + 8]
        case 3:
            data[at] = draw.randrange(256)
        case _:
            for _ in range(draw.randint(1, 3)):
                data[draw.randrange(4, len(data))] ^= 1 << draw.randrange(8)
    return bytes(data)


def test_damaged_bitcode_is_read_or_gets_a_message(qlathe, shared, tmp_path):
    originals = [path.read_bytes() for path in sorted((shared / "corpus" / "qir").rglob("*.bc"))]
    path = tmp_path / "damaged.bc"
    for source in sorted((shared / "corpus" / "qir" / "qdk" / "adaptive").glob("*.ll")):
        qlathe("compile", source, "-O0", "-o", path)
        originals.append(path.read_bytes())
    statuses = Counter()
    command = [ROOT / "build" / "qlathe", "opt", path, "--passes", "mirror"]
    for seed in range(int(os.environ.get("QLATHE_BITCODE_TRIALS", "100"))):
        path.write_bytes(damaged(originals[seed % len(originals)], random.Random(seed)))
        result = subprocess.run(command, capture_output=True, timeout=60, check=False)
        assert result.returncode in (0, 2), (seed, result.stderr)
        assert result.returncode == 0 or b"error: " in result.stderr, (seed, result.stderr)
        statuses[result.returncode] += 1
    print(statuses)
    assert statuses[2] > statuses[0]


def test_a_compiled_algorithm_keeps_its_structure(qlathe, examples, tmp_path):
    source, written, again = examples / "gpr.qla", tmp_path / "mean.ll", tmp_path / "again.ll"
    qlathe("compile", source, "--output", "mean", "-o", written)
    module, entry = load_with_pyqir(written)
    assert profile_of(entry) == "adaptive"
    assert str(module.get_flag("ir_functions")) == "i1 true"
    qlathe("compile", written, "-O0", "-o", again)
    assert again.read_bytes() == written.read_bytes()
    (before,) = qlathe.json("count", source, "--output", "mean")["circuits"]
    (after,) = qlathe.json("count", written, "-O0")["circuits"]
    for figure in ("qubits", "t", "t_worst", "measurements"):
        assert after[figure] == before[figure]
    (expected,) = qlathe.json("run", source, "--output", "mean")["outputs"].values()
    (found,) = qlathe.json("run", written)["outputs"].values()
    assert found["value"] == pytest.approx(expected["reference"], abs=0.05)
