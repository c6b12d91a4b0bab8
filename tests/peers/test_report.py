"""The page of `qlathe report`, as headless Chromium shows it."""

import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

MOST_BYTES = 5_000_000
MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!--'

SOLVE = """\
let M = [[2, 0.5, 0, 0], [0.5, 2, 0.3, 0], [0, 0.3, 1.5, 0.2], [0, 0, 0.2, 1]]
let A = encode(M)
let b = encode([1, 2, 3, 4])
let shifted = 2 * A + identity(4)
let x = inverse(shifted, min_singular = 2) @ b
output overlap = estimate(adjoint(b) @ x, within = 0.1)
output state = circuit(b, error = 0.01)
"""

TRAINING = """\
import training
def height(t) { return estimate(adjoint(basis(0, 2)) @ ry(t) @ basis(0, 2), within = 0.05) }
def slope(p, step) {
    let gradient = (height(p[0] + pi) - height(p[0] - pi)) / 4
    return record(gradient = [gradient], loss = height(p[0]))
}
output angle = training.minimize(slope, [1.0], 700).parameters
"""

BELL = """\
OPENQASM 3.0;
include "stdgates.inc";
gate pair a, b { h a; t a; cx a, b; }
qubit[3] q;
bit[3] c;
pair q[0], q[1];
x q[2];
c = measure q;
"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs anything or asks for another file."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(120_000)
    faults = []

    def open_page(path, width=1280):
        assert path.stat().st_size < MOST_BYTES
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        allowed = (path.as_uri(), "data:")
        page.on("request", lambda r: r.url.startswith(allowed) or faults.append(r.url))
        page.goto(path.as_uri())
        assert not faults
        return page

    yield open_page
    context.close()
    assert not faults


def report(qlathe, source, *flags, text=None):
    if text is not None:
        source.write_text(text)
    page = source.with_suffix(".html")
    qlathe("report", source, "-o", page, *flags)
    return page


@pytest.fixture(scope="module")
def solve(qlathe, tmp_path_factory):
    return report(
        qlathe, tmp_path_factory.mktemp("report") / "solve.qla", "--no-layout", text=SOLVE
    )


def rows(page, selector):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(f"{selector} tbody tr").evaluate_all(cells)


def number(text):
    return float(text.replace(",", ""))


def test_an_output_stands_beside_its_reference(visit, solve):
    matrix = np.diag([2, 2, 1.5, 1]) + np.diag([0.5, 0.3, 0.2], 1) + np.diag([0.5, 0.3, 0.2], -1)
    b = np.arange(1, 5)
    wanted = b @ np.linalg.solve(2 * matrix + np.eye(4), b)
    page = visit(solve)
    card = page.locator(".card", has_text="overlap")
    assert f"reference {wanted:.3f}" in card.inner_text()
    assert number(card.locator(".value").inner_text()) == pytest.approx(wanted, abs=0.1)
    assert "within the bound" in page.locator(".card", has_text="state").inner_text()


def test_the_tables_are_those_of_count(qlathe, visit, solve):
    circuits = qlathe.json("count", solve.with_suffix(".qla"), "--per-pass")["circuits"]
    page = visit(solve)
    for circuit in circuits:
        page.select_option("#circuit", circuit["name"])
        shown = [(row[0], number(row[2])) for row in rows(page, "#passes") if row[1].isdigit()]
        wanted = [(p["name"], round(p["t"], 1)) for p in circuit["passes"] if p["qubits"]]
        assert shown == wanted
        ledger = {row[0]: number(row[2]) for row in rows(page, "#errors") if len(row) == 5}
        wanted = {entry["source"]: entry["error"] for entry in circuit["ledger"]}
        assert ledger == pytest.approx(wanted, rel=0.01)
    page.select_option("#circuit", "overlap")
    page.check("#all-passes")
    assert page.locator("#passes tbody tr:visible").count() == len(circuits[0]["passes"])
    assert ["min_singular = 2", "solve.qla:5", "declared and checked"] in rows(page, "#errors")


def test_frames_have_their_t_cost_and_lead_to_their_lines(qlathe, visit, solve):
    circuit = qlathe.json("count", solve.with_suffix(".qla"), "--output", "overlap")["circuits"][0]
    page = visit(solve)
    whole = page.locator(".flame").bounding_box()["width"]
    for prefix, line in [("sum_0", 4), ("inverse_0", 5), ("data_1", 2), ("main", 6)]:
        function = next(f for f in circuit["functions"] if f["name"].startswith(prefix))
        frames = page.locator(f'.flame button[title^="{function["name"]}:"]')
        widths = frames.evaluate_all("all => all.map(f => f.getBoundingClientRect().width)")
        share = function["calls"] * function["t_worst"] / circuit["t_worst"]
        assert sum(widths) / whole == pytest.approx(share, abs=0.02)
        frames.first.click()
        assert page.locator(".marked code").inner_text() == SOLVE.splitlines()[line - 1]
    shares = page.locator(".share").all_inner_texts()
    assert sum(float(text.strip("<%") or 0) for text in shares) == pytest.approx(100, abs=0.5)

    frame = page.locator('.flame button[title^="sum_0"]').first
    frame.click()
    page.click("#zoom")
    assert page.locator(".flame .selected").bounding_box()["width"] == pytest.approx(whole)
    page.click("#unzoom")
    assert page.locator(".flame .selected").bounding_box()["width"] < whole / 2


def test_a_library_function_leads_to_both_lines(qlathe, visit, examples, tmp_path):
    path = tmp_path / "library.html"
    qlathe("report", examples / "gaussian_process.qla", "-o", path, "--no-run", "--no-layout")
    page = visit(path)
    page.locator('.flame button[title^="data_"]').first.click()
    assert "gaussian_process." in page.locator(".marked").inner_text()
    page.locator("#chosen a").nth(1).click()
    assert "encode(" in page.locator(".marked").inner_text()


def test_a_long_simulation_is_given_up(qlathe, tmp_path):
    source, page = tmp_path / "long.qasm", tmp_path / "long.html"
    loop = "for int i in [1:3000000] { h q; t q; cx q[0], q[1]; }"
    source.write_text(f'OPENQASM 3; include "stdgates.inc"; qubit[18] q; {loop}')
    flags = ["-O0", "--no-layout", "--run-seconds", 0.1]
    (note,) = qlathe.json("report", source, "-o", page, *flags)["notes"]
    assert note.startswith("not simulated: it takes more than 0.1 s")
    assert "raise --run-seconds" in page.read_text()


def test_the_slider_follows_the_schedule(qlathe, visit, tmp_path):
    source = tmp_path / "adder.qasm"
    gates = "h q; ccx q[0], q[1], q[2]; t q[3]; cx q[3], q[0]; ccx q[2], q[3], q[1]; t q[0];"
    text = f'OPENQASM 3; include "stdgates.inc"; qubit[4] q; {gates}'
    page = visit(report(qlathe, source, text=text))
    machine = qlathe.json("estimate", source, "--schedule", tmp_path / "schedule.json")
    frontier = [number(row[0]) for row in rows(page, "#frontier")]
    assert frontier == [each["physical_qubits"] for each in machine["frontier"]]
    assert page.locator("#frontier circle title").count() == len(frontier) + 1

    (stretch,) = json.loads((tmp_path / "schedule.json").read_text())["circuits"][0]["stretches"]
    pictures = set()
    for step in np.linspace(0, stretch["steps"] - 1, 8).astype(int):
        page.fill("#step", str(step))
        running = {
            a["operation"] for a in stretch["actions"] if 0 <= step - a["start"] < a["steps"]
        }
        assert sum(map(int, page.locator("[data-running]").all_inner_texts())) == len(running)
        pictures.add(page.locator("canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) > 2
    last = page.locator("output").inner_text()
    page.click("#play")
    page.locator("output", has_not_text=last).wait_for()


def test_a_circuit_file_is_run_and_drawn(qlathe, visit, tmp_path):
    page = visit(report(qlathe, tmp_path / "bell.qasm", text=BELL))
    counts = {row[0]: number(row[1]) for row in rows(page, "#results")}
    assert counts == pytest.approx({"100": 512, "111": 512}, abs=80)
    drawn = page.locator("#written [data-gate]")
    names = "gates => gates.map(gate => gate.dataset.gate)"
    assert drawn.evaluate_all(names) == ["call", "x", "measure", "measure", "measure"]
    page.click("#written .callee")
    assert drawn.evaluate_all(names) == ["h", "t", "cx"]


def test_names_stay_text(qlathe, visit, tmp_path):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran = 1"/>'
    text = f"""# {MARKUP}
param label = "plain"
param image = "plain"
note(label)
output words = label
output drawing = image
output a = circuit(t, error = 0)
"""
    source = tmp_path / "<script>=1&amp;.qla"
    flags = ["--set", f"label={MARKUP}", "--set", f"image={drawing}"]
    page = visit(report(qlathe, source, *flags, text=text))
    assert page.locator("#results img").count() == 1
    assert page.evaluate("window.ran") is None
    assert page.title() == page.locator("h1").inner_text() == source.name
    for part in ["header", "#results", "#notes", "#source"]:
        assert MARKUP in page.locator(part).inner_text()


def test_a_trillion_gates_fit_and_what_was_not_simulated_says_so(qlathe, visit, examples, tmp_path):
    path = tmp_path / "large.html"
    qlathe("report", examples / "gpr.qla", "--output", "mean", "--set", "noise=0.006", "-o", path)
    page = visit(path, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert number(page.locator(".tiles div", has_text="T gates").locator("dd").inner_text()) > 1e12
    assert "not simulated" in page.locator(".card").inner_text()
    assert page.locator(".flame button").count() > 10
    assert page.locator("canvas").is_visible()
    listing, line = (page.locator(part).bounding_box() for part in (".listing", ".marked"))
    assert 0 <= line["y"] - listing["y"] < listing["height"]


def test_a_training_of_thousands_of_circuits_fits(qlathe, visit, tmp_path):
    page = visit(report(qlathe, tmp_path / "train.qla", "--model", "qdk", text=TRAINING))
    assert ["training", "all 700 steps", "2,100"] in [row[:3] for row in rows(page, "#circuits")]
    assert page.locator(".card", has_text="loss").locator("polyline").count() == 1
    assert "the qdk model is a formula" in page.locator("#hardware").inner_text()


def test_what_is_out_of_reach_is_said_and_the_rest_is_shown(qlathe, visit, tmp_path):
    source = tmp_path / "wide.qasm"
    source.write_text('OPENQASM 3; include "stdgates.inc"; qubit[60] q; h q; t q; h q; t q; h q;')
    flags = ["-o", tmp_path / "wide.html", "--max-physical-qubits", 10]
    simulation, layout = qlathe.json("report", source, *flags)["notes"]
    page = visit(tmp_path / "wide.html")
    assert page.locator("#results .absent").inner_text().lower() == simulation.lower() + "."
    assert page.locator("#hardware .absent").inner_text().lower() == layout.lower() + "."
    assert rows(page, "#passes")[-1][2] == "120"


def test_a_program_with_no_circuit_has_its_outputs(qlathe, visit, tmp_path):
    text = "output a = reshape(range(100000), [1000, 100])\noutput b = [2 + 1j, inf]"
    page = visit(report(qlathe, tmp_path / "plain.qla", text=text))
    assert ["1, 2", "102"] in rows(page, "#results")
    assert "[2+1j, inf+0j]" in page.locator("#results").inner_text()


def test_the_page_is_the_same_at_any_number_of_threads(qlathe, tmp_path):
    source = tmp_path / "state.qla"
    source.write_text("output a = circuit(encode([1, 2, 3]), 0.1)\noutput b = circuit(t, 0)")
    first, second = (report(qlathe, source, "--threads", n).read_bytes() for n in (1, 3))
    assert first == second


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("bell.qasm", [], "is an input of this job"),
        ("old.html", ["--hardware", "abacus"], "abacus"),
        ("old.html", ["--failure", "2"], "--failure cannot be 2"),
        ("absent/new.html", [], "absent"),
    ],
)
def test_bad_usage_loses_nothing(qlathe, tmp_path, name, flags, message):
    files = {"bell.qasm": BELL, "old.html": "old"}
    for file, text in files.items():
        (tmp_path / file).write_text(text)
    result = qlathe.attempt("report", tmp_path / "bell.qasm", "-o", tmp_path / name, *flags)
    assert result.returncode == 2
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
