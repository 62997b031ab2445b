"""Timing our work beside a peer's, in one run on one machine."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    """A row of the benchmark table."""

    case: str
    peer: str
    ours: float
    """Seconds."""
    theirs: float
    target: float | None = None
    """How many times faster we must be; or, with `baseline`, how many times slower we may be."""
    baseline: bool = False
    """The peer does nothing, as an empty rerun does, so it can only be approached."""
    note: str = ""

    @property
    def row(self) -> str:
        """The comparison as a line of a Markdown table."""
        ratio = self.ours / self.theirs if self.baseline else self.theirs / self.ours
        met = self.target is None or (ratio <= self.target if self.baseline else ratio >= self.target)
        target = f"{'at most ' * self.baseline}{self.target:g}x{'' if met else ', missed'}" if self.target else ""
        said = f"{ratio:,.{0 if ratio >= 20 else 1}f}x {'the time' if self.baseline else 'faster'}"
        case = f"{self.case} ({self.note})" if self.note else self.case
        return f"| {case} | {_duration(self.ours)} | {self.peer} | {_duration(self.theirs)} | {said} | {target} |"


def best(work: Callable[[], object], repeat: int = 5) -> float:
    """Give the fastest of several runs, in seconds."""
    return min(timeit.repeat(work, number=1, repeat=repeat))


def whole_process(arguments: Sequence[object], variables: Mapping[str, str] | None = None) -> tuple[float, float]:
    """Run `python ARGUMENTS...`, and give its seconds and its peak memory in GB (on Linux)."""
    # A child's peak starts from its parent's size, so the parent must be a small process and not this one.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL)"
    measure += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command, start = [sys.executable, "-S", "-c", measure, sys.executable, *map(str, arguments)], time.perf_counter()
    peak = subprocess.run(command, check=True, capture_output=True, env={**os.environ, **(variables or {})}).stdout
    return time.perf_counter() - start, int(peak) * 1024 / 1e9


def peak_note(peak: float, allowed: float | None = None) -> str:
    """Word a peak of memory, in GB."""
    limit = f" of {allowed:g} allowed{'' if peak < allowed else ', missed'}" if allowed else ""
    return f"peak {peak:.1f} GB{limit}"


def public_data() -> Path:
    """Give the folder of public reference data."""
    if not (folder := os.environ.get("UNDERTOLD_TEST_DATA")):
        sys.exit("Set UNDERTOLD_TEST_DATA to the folder of public reference data.")
    return Path(folder)


def _duration(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
