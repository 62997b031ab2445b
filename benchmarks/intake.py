"""Reading records, against the pandas script that an analyst would write for the same result.

    python benchmarks/intake.py DATA_FOLDER [--gigabytes 2]

With --gigabytes, also writes a 350-column export of that size to a temporary folder and measures its peak memory.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.intake.choices import RecordChoices
from analysis.intake.records import read_records

_BLOCK = 10_000


def write_export(path: Path, narratives: pd.Series, size: float) -> None:
    """Write a CSV in the NVDRS layout and in Windows-1252: two narratives, 50 labelled flags and 290 coded columns."""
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


def measure(read: Callable[[Path], int], path: Path) -> tuple[int, float, float]:
    """Give the records read, the seconds taken and this process's peak gigabytes."""
    start = time.perf_counter()
    records = read(path)
    return records, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def report(name: str, read: Callable[[Path], int], path: Path) -> float:
    """Measure a reader in a fresh process, print the result and give its seconds."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        records, seconds, peak = pool.submit(measure, read, path).result()
    print(f"{name}: {records:,} records from {path.stat().st_size / 1e9:.2f} GB in {seconds:.1f} s, peak {peak:.2f} GB")
    return seconds


def main() -> None:
    """Run the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gigabytes", type=float)
    options = parser.parse_args()
    narratives = pd.read_parquet(options.data / "narratives" / "ntsb.parquet")["text"].str.slice(0, 900)
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        write_export(path, narratives.str.replace("'", "’"), 3e8)
        print(f"Ratio: {report('pandas', with_pandas, path) / report('Undertold', ours, path):.1f}x")
        if options.gigabytes:
            write_export(path, narratives.str.replace("'", "’"), options.gigabytes * 1e9)
            report("Undertold", ours, path)


if __name__ == "__main__":
    main()
