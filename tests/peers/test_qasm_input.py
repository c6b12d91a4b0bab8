"""What qlathe reads as OpenQASM means what it means to Qiskit, and to Python."""

import random

import numpy as np
import pytest
from qiskit import qasm2, qasm3
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Statevector


def state_of(qlathe, path, qubits, *flags):
    state = np.zeros(2**qubits, complex)
    for bits, amplitude in qlathe.json("run", path, "--state", *flags)["state"].items():
        state[int(bits, 2)] = complex(amplitude["re"], amplitude["im"])
    return state


def expect_same_state(qlathe, path, circuit):
    """With its global phase, whether or not gates may use scratch."""
    for flags in ([], ["--no-ancillas"]):
        found = state_of(qlathe, path, circuit.num_qubits, *flags)
        assert np.abs(found - Statevector(circuit).data).max() < 1e-12, path.read_text()


def generic_state(qubits):
    return "".join(f"ry({0.7 + i}) q[{i}]; rz({0.3 * i - 1}) q[{i}];" for i in range(qubits))


def test_each_gate_of_qelib_is_qiskits_with_its_phase(qlathe, tmp_path):
    path = tmp_path / "gate.qasm"
    gates = [gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if gate.name != "delay"]
    assert len(gates) == 42
    for gate in gates:
        angles = ",".join(["5", "-0.7", "1.9", "0.45"][: gate.num_params])
        qubits = ",".join(f"q[{i}]" for i in reversed(range(gate.num_qubits)))
        path.write_text(
            f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{gate.num_qubits}];\n'
            f"{generic_state(gate.num_qubits)} {gate.name}({angles}) {qubits};"
        )
        expect_same_state(qlathe, path, qasm2.load(path, custom_instructions=gates))


def test_modifiers_are_qiskits(qlathe, tmp_path):
    path = tmp_path / "modifiers.qasm"
    path.write_text(f"""OPENQASM 3.0; include "stdgates.inc"; qubit[3] q; {generic_state(3)}
        gate g(a, b) k, l {{ crx(a) k, l; gphase(b); inv @ sx l; p(a - b) k; }}
        negctrl @ ctrl @ ry(0.3) q[2], q[0], q[1];
        inv @ ctrl @ g(4.0, 0.5) q[1], q[2], q[0];
        pow(2) @ g(0.1, 0.2) q[0], q[1];
        negctrl(2) @ pow(0.5) @ s q[0], q[1], q[2];
        ctrl @ swap q[1], q[0], q[2];""")
    expect_same_state(qlathe, path, qasm3.load(path))


@pytest.mark.parametrize("exporter", [qasm2, qasm3])
def test_what_qiskit_exports_is_read(qlathe, tmp_path, exporter):
    path = tmp_path / "exported.qasm"
    for seed in range(5):
        circuit = random_circuit(5, 8, max_operands=4, seed=seed)
        path.write_text(exporter.dumps(circuit))
        # The exporters drop global phases.
        assert abs(np.vdot(state_of(qlathe, path, 5), Statevector(circuit).data)) > 1 - 1e-9


class RandomProgram:
    """One program with jumps and subroutines, written as OpenQASM and as Python."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.qasm = ['include "stdgates.inc";']
        self.python = []
        self.counters = 0
        self.functions = []
        self.line("def hidden(qubit p) -> int { x p; int v = int(measure p); x p; return v; }", "")
        for name in ("f", "g"):
            self.line(f"def {name}(qubit coin, int a, int b) -> int {{", f"def {name}(a, b):")
            self.line("int c = 1; array[int, 3] m = {3, 1, 2};", "c = 1; m = [3, 1, 2]", 1)
            self.block(["a", "b", "c"], 1, False, "return")
            self.line("return a + c; }", "return a + c", 1)
            self.functions.append(name)
        self.line("qubit coin; output int a; output int b; output int c;", "def main():")
        self.line("array[int, 3] m = {0, 5, 7};", "a = b = c = 0; m = [0, 5, 7]", 1)
        for _ in range(3):
            self.block(["a", "b", "c"], 1, False, "end")
        self.line("", "return a, b, c", 1)

    def line(self, qasm, python, depth=0):
        self.qasm.append(qasm)
        self.python.append(" " * depth + python)

    def value(self, names, depth=0):
        """Text for both languages, once `hidden` and `coin` are dealt with."""
        kind = self.draw.randrange(8 if depth < 2 else 4)
        if kind < 4:
            return self.draw.choice([*names, *names, "0", "1", "2", "3", "hidden(coin)"])
        left, right = self.value(names, depth + 1), self.value(names, depth + 1)
        if kind == 4 and self.functions:
            return f"{self.draw.choice(self.functions)}(coin, {left}, {right})"
        if kind == 5:
            return f"m[{left} % 3]"
        return f"(({left} {self.draw.choice('+*^')} {right}) % 7)"

    def both(self, qasm, python, depth, *values):
        plain = [value.replace("hidden(coin)", "1").replace("coin, ", "") for value in values]
        self.line(qasm.format(*values), python.format(*plain), depth)

    def block(self, names, depth, in_loop, way_out):
        for _ in range(self.draw.randint(1, 3)):
            self.statement(names, depth, in_loop, way_out)

    def statement(self, names, depth, in_loop, way_out):
        kind = self.draw.randrange(10 if depth < 4 else 4)
        first, second = self.value(names), self.value(names)
        self.counters += 1
        i = f"i{self.counters}"
        if kind < 3:
            self.both("{} = {};", "{} = {}", depth, self.draw.choice("abc"), first)
        elif kind == 3:
            self.both("m[{} % 3] = {};", "m[{} % 3] = {}", depth, first, second)
        elif kind < 6:
            jumps = ["break", "continue"] * 3 * in_loop + [way_out]
            jump = self.draw.choice(jumps)
            qasm, python = {
                "return": ("return b", "return b"),
                "end": ("end", "return a, b, c"),
            }.get(jump, (jump, jump))
            self.both(
                f"if ({{}} > {{}} + 1) {qasm};",
                f"if {{}} > {{}} + 1: {python}",
                depth,
                first,
                second,
            )
        elif kind < 8:
            self.both("if ({} <= {}) {{", "if {} <= {}:", depth, first, second)
            self.block(names, depth + 1, in_loop, way_out)
            if kind == 7:
                self.line("} else {", "else:", depth)
                self.block(names, depth + 1, in_loop, way_out)
            self.line("}", "")
        else:
            if kind == 8:
                self.both(
                    f"for int {i} in [0:{{}} % 4] {{{{",
                    f"for {i} in range({{}} % 4 + 1):",
                    depth,
                    first,
                )
            else:
                self.line(f"int {i};", f"{i} = 0", depth)
                self.both(f"while ({i} <= {{}} % 3) {{{{", f"while {i} <= {{}} % 3:", depth, first)
                self.line(f"{i} += 1;", f"{i} += 1", depth + 1)
            self.block(names + [i] * self.draw.randrange(2), depth + 1, True, way_out)
            self.line("}", "")

    def result(self):
        scope = {}
        exec("\n".join(self.python), scope)
        return scope["main"]()


@pytest.mark.parametrize("seed", range(40))
def test_classical_control_is_pythons(qlathe, tmp_path, seed):
    program = RandomProgram(seed)
    path = tmp_path / "random.qasm"
    path.write_text("\n".join(program.qasm))
    outputs = qlathe.json("run", path, "--shots", 1)
    assert list(outputs["counts"]) == [" ".join(map(str, reversed(program.result())))]


@pytest.mark.parametrize("compiled", [None, "out.qasm", "out.ll"])
def test_an_index_that_is_out_of_range_at_run_time_fails_the_run(qlathe, tmp_path, compiled):
    def circuit(index):
        path = tmp_path / "index.qasm"
        path.write_text(
            'include "stdgates.inc";\nqubit[3] q; output bit[3] c;\n'
            f"x q[0]; int one = int(measure q[0]);\nx q[{index} * one];\nc = measure q;\n"
        )
        if compiled is None:
            return path
        qlathe("compile", path, "-o", tmp_path / compiled)
        return tmp_path / compiled

    assert qlathe.json("run", circuit(2), "--shots", 5)["counts"] == {"101": 5}
    result = qlathe.attempt("run", circuit(3))
    assert result.returncode == 2
    assert "on line 4 of the source, an index" in result.stderr


def test_write_read_write_keeps_every_classical_construct(qlathe, tmp_path):
    (tmp_path / "random.qasm").write_text("\n".join(RandomProgram(3).qasm))
    (tmp_path / "types.qasm").write_text("""include "stdgates.inc"; qubit[2] q;
        output bit[2] c; output float r; output uint[64] n; output int k;
        def look(qubit p, float a) -> bit { rx(a) p; return measure p; }
        h q; c = measure q; k = (-int(c) >> 1) / 3 % 2; n = uint[64](c) << 60;
        r = sqrt(n) ** -0.5 + int(cos(k)); c[1] = look(q[1], r);
        while (k < 0 || r < 0.0) k += 1;""")
    for source in (tmp_path / "random.qasm", tmp_path / "types.qasm"):
        written = tmp_path / "written.qasm"
        qlathe("compile", source, "-o", written)
        assert qlathe("compile", written) == written.read_text()


def test_a_file_that_leaves_the_annotated_form_keeps_its_meaning(qlathe, tmp_path):
    source, edited = tmp_path / "source.qasm", tmp_path / "edited.qasm"
    source.write_text("""include "stdgates.inc"; qubit[3] q; bit[3] c;
        x q[0:1]; ccx q[0], q[1], q[2]; c = measure q;""")
    text = qlathe("compile", source, "-O0")
    first_measurement = "c[0] = measure"
    for change, outcome in [
        ("rx(pi) q[0];", "110"),
        ("@qlathe.initial\nreset q;", "000"),
        ("x stack[0]; cx stack[0], q[1]; x stack[0];", "101"),
    ]:
        edited.write_text(text.replace(first_measurement, f"{change}\n{first_measurement}"))
        assert qlathe.json("run", edited, "--shots", 5)["counts"] == {outcome: 5}


def test_flags_reach_the_reader(qlathe, tmp_path):
    path = tmp_path / "flags.qasm"
    path.write_text("""include "stdgates.inc"; input float theta; qubit[5] q;
        x q[0:2]; ctrl(3) @ rx(theta) q[0], q[1], q[2], q[3];""")
    bound = ["--set", "theta=pi"]
    assert qlathe.json("run", path, *bound, "--shots", 3)["counts"] == {"01111": 3}
    assert qlathe.json("count", path, *bound)["total"]["qubits"] > 5
    for flags in (["--no-ancillas"], ["--max-qubits", 5]):
        assert qlathe.json("count", path, *bound, *flags)["total"]["qubits"] == 5


def test_a_loop_with_no_bound_has_no_worst_case(qlathe, tmp_path):
    path = tmp_path / "loop.qasm"
    path.write_text("""include "stdgates.inc"; qubit q; bit c;
        while (!c) { h q; t q; h q; c = measure q; }""")
    total = qlathe.json("count", path)["total"]
    assert (total["t"], total["t_worst"]) == (1, None)
