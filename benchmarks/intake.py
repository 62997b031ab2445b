"""Reading records, against the pandas script that an analyst would write for the same result.

`python -m benchmarks.intake` measures the peak memory of reading a 2 GB export instead.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.intake.choices import RecordChoices
from analysis.intake.records import read_records

from .timing import Comparison, best, public_data, whole_process

_BLOCK = 10_000


def write_export(path: Path, size: float) -> None:
    """Write a CSV in the NVDRS layout and in Windows-1252: two narratives, 50 labelled flags and 290 coded columns."""
    narratives = pd.read_parquet(public_data() / "narratives" / "ntsb.parquet")["text"].str[:900].str.replace("'", "’")
    rng = np.random.default_rng(0)
    columns = {
        "SiteID": rng.integers(1, 50, _BLOCK),
        "IncidentYear": rng.integers(2003, 2022, _BLOCK),
        "IncidentID": "@@",
        "PersonID": np.arange(_BLOCK),
        "NarrativeCME": rng.choice(narratives.to_numpy(), _BLOCK),
        "NarrativeLE": rng.choice(narratives.to_numpy(), _BLOCK),
        "AbstractorDeathmanner_c": rng.integers(1, 10, _BLOCK),
        "Sex": rng.integers(1, 3, _BLOCK),
        "AgeYears_c": rng.integers(1, 99, _BLOCK),
        "InjuryFIPS": rng.integers(1001, 4000, _BLOCK),
        **{f"Flag{i}_c": rng.choice(["Yes", "No, Not available, Unknown"], _BLOCK) for i in range(50)},
        **{f"Number{i}": rng.integers(0, 10**6, _BLOCK) for i in range(20)},
        **{f"Code{i}": rng.choice(["", "0", "1", "9"], _BLOCK) for i in range(270)},
    }
    header, _, block = pd.DataFrame(columns).to_csv(index=False).encode("cp1252", "replace").partition(b"\n")
    with path.open("wb") as file:
        file.write(header + b"\n")
        while (written := file.tell()) < size:
            file.write(block.replace(b"@@", str(written).encode()))


def ours(path: Path) -> int:
    """Read a file with nothing said about it."""
    return len(read_records(RecordChoices(file=path)).ids)


def with_pandas(path: Path) -> int:
    """Read it knowing its encoding and columns: strip, blank the placeholders, check the ids, and make categories."""
    table = pd.read_csv(path, dtype="str", encoding="cp1252", engine="pyarrow")
    table = table.apply(lambda column: column.str.strip())
    for name in table.filter(regex="^Narrative"):
        table[name] = table[name].mask(table[name].str.fullmatch("(?i)n/a|none|no report on file"))
    if table.duplicated(["SiteID", "IncidentYear", "IncidentID", "PersonID"]).any():
        raise ValueError("The ids repeat.")
    factors = table.filter(regex="^(?!Narrative|Number|IncidentID|PersonID)").fillna("Unknown").astype("category")
    return len(factors)


def cases() -> Iterator[Comparison]:
    """Time a wide export from file to categories."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        write_export(path, 3e8)
        times = best(lambda: ours(path), 2), best(lambda: with_pandas(path), 2)
    yield Comparison("Read a 0.3 GB, 350-column export", "pandas on Arrow, told the layout", *times, target=2)


def peak_memory() -> None:
    """Read a 2 GB export as a build does, in a process of its own."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        write_export(path, 2e9)
        read = f"read_records(RecordChoices(file={str(path)!r}), store=lambda narratives: None)"
        seconds, peak = whole_process(["-c", f"from benchmarks.intake import RecordChoices, read_records; {read}"])
    print(f"2 GB, 350 columns: {seconds:.0f} s, peak {peak:.2f} GB")


if __name__ == "__main__":
    peak_memory()
