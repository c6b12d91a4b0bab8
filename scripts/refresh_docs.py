#!/usr/bin/env python3
"""Rewrites the parts of the manual that build/qlathe prints.

A block fenced as `console` holds commands after "$ ", each followed by its output. The lines
between `<!-- COMMAND -->` and `<!-- end -->` are that command's output. A block whose fence names
a file, as in ```qla solve.qla, is saved under that name for the commands of its page.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARTS = re.compile(
    r"^```\w+ (?P<file>[\w.]+)\n(?P<content>.*?)^```$"
    r"|^```console\n(?P<session>.*?)^```$"
    r"|^<!-- (?P<command>qlathe [^\n]*) -->\n.*?^<!-- end -->$",
    re.DOTALL | re.MULTILINE,
)
# How much progress is shown depends on the machine.
PROGRESS = re.compile(r"^.*% done, about .* left\n|^checking '.*\n", re.MULTILINE)


def output_of(command: str, folder: Path) -> str:
    """Errors are output like any other, so that a page can show them."""
    path = f"{ROOT / 'build'}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return PROGRESS.sub("", result.stdout)


def refreshed(text: str, folder: Path) -> str:
    def part(match: re.Match[str]) -> str:
        if match["file"]:
            (folder / match["file"]).write_text(match["content"])
            return match[0]
        if command := match["command"]:
            return f"<!-- {command} -->\n{output_of(command, folder)}<!-- end -->"
        commands = re.findall(r"^\$ (.*)", match["session"], re.MULTILINE)
        session = "".join(f"$ {line}\n{output_of(line, folder)}" for line in commands)
        return f"```console\n{session}```"

    return PARTS.sub(part, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="default: the whole manual")
    parser.add_argument("--check", action="store_true", help="only show what is out of date")
    arguments = parser.parse_args()
    stale = False
    for page in arguments.pages or [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        old = page.read_text()
        with tempfile.TemporaryDirectory() as folder:
            for name in ("build", "examples"):
                Path(folder, name).symlink_to(ROOT / name)
            new = refreshed(old, Path(folder))
        if new == old:
            continue
        stale = True
        lines = difflib.unified_diff(old.splitlines(), new.splitlines(), str(page), lineterm="")
        print(*lines, sep="\n")
        if not arguments.check:
            page.write_text(new)
    return int(stale and arguments.check)


if __name__ == "__main__":
    sys.exit(main())
