"""Every example in the manual runs."""

import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
    ]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "data").symlink_to(ROOT / "examples" / "data")
    return tmp_path


def succeeds(words, folder):
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr + result.stdout


@pytest.mark.parametrize("text", blocks("qla"))
def test_programs(text, folder):
    (folder / "example.qla").write_text(text)
    succeeds([ROOT / "build" / "qlathe", "run", "example.qla"], folder)


@pytest.mark.parametrize("text", blocks("python"))
def test_python(text, folder):
    succeeds([sys.executable, "-c", text], folder)


@pytest.mark.parametrize("text", [b for b in blocks("sh") if b.values[0].startswith("qlathe ")])
def test_commands(text, folder):
    succeeds(["bash", "-ec", f"PATH={shlex.quote(str(ROOT / 'build'))}:$PATH\n{text}"], folder)


@pytest.mark.parametrize("language", ["qasm", "ir"])
def test_circuits(language, folder):
    for block in blocks(language):
        (folder / f"example.{language}").write_text(block.values[0])
        succeeds([ROOT / "build" / "qlathe", "count", f"example.{language}"], folder)


@pytest.mark.parametrize("text", [b for b in blocks("json") if "qlathe_hardware" in b.values[0]])
def test_hardware(text, folder):
    (folder / "hardware.json").write_text(text)
    words = ["estimate", "examples/circuits/adder.qasm", "--hardware", "hardware.json"]
    succeeds([ROOT / "build" / "qlathe", *words], folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_block_names_its_language(page):
    assert all(re.findall(r"^```(.*?)\n.*?^```$", page.read_text(), re.S | re.M))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("^(```console|<!-- qlathe)", page.read_text(), re.M)],
    ids=lambda page: page.stem,
)
def test_shown_output_is_real(page, folder):
    succeeds([sys.executable, ROOT / "scripts" / "refresh_docs.py", "--check", page], folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{path}#{anchor}"
