"""The jobs of docs/performance.md.

A job makes a trial of each of its sizes, and its docstring goes on the page. It imports its own
peers, so that timing a few jobs starts quickly.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import qlathe


@dataclass
class Workshop:
    """A trial's own folder and random numbers."""

    folder: Path
    draws: random.Random

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def normal(self, *shape: int) -> Any:
        return np.random.default_rng(self.draws.getrandbits(64)).normal(size=shape)

    def program(self, text: str, **arrays: Any) -> Path:
        """The text may read each array from NAME.npy."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return self.write("program.qla", text)


@dataclass
class Ours:
    words: list[object] | None = None
    call: Callable[[], Any] | None = None


def request(command: str, *files: Path, **flags: Any) -> Ours:
    """One job as a command line and as a call of the package, whose keywords it takes."""
    words: list[object] = [command, *files, "--json", "--threads", 1]
    for name, value in flags.items():
        flag = {"level": "-O", "to": "-o"}.get(name, "--" + name.replace("_", "-"))
        if name == "over":
            words += [f"--over={axis}={','.join(map(str, at))}" for axis, at in value.items()]
        else:
            words += [flag] if value is True else [flag, value]
    return Ours(words, partial(getattr(qlathe, command), *files, threads=1, **flags))


UNDECIDED = object()
"""What a peer's job returns if it gives up."""


@dataclass
class Peer:
    name: str
    settings: Sequence[Callable[[], Any]]
    """Its job, in each way that may be the fastest."""
    agrees: Callable[[Any, Any], object]
    """Takes qlathe's answer and its own."""


@dataclass
class Trial:
    input: str
    ours: Ours
    peers: Sequence[Peer] = ()
    is_right: Callable[[Any], object] | None = None


Maker = Callable[[Workshop, int], Trial]


@dataclass(frozen=True)
class Job:
    section: str
    title: str
    sizes: tuple[int, ...]
    make: Maker
    method: str
    limit: str
    """What holds its ratio below 2, where that is not the start of a process."""

    def name(self) -> str:
        return f"{self.section}: {self.title}".replace("`", "")


JOBS: list[Job] = []


def job(
    section: str, title: str, *sizes: int, limit: str = "", **variant: Any
) -> Callable[[Callable[..., Trial]], Callable[..., Trial]]:
    """Other keywords go to the function. Of several on one function, the lowest comes first."""

    def add(make: Callable[..., Trial]) -> Callable[..., Trial]:
        method = make.__doc__ or ""
        JOBS.append(Job(section, title, sizes, partial(make, **variant), method, limit))
        return make

    return add
