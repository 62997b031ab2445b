"""`python -m benchmarks [GROUP...]` prints the table in docs/benchmarks.md."""

import sys
from importlib import import_module

GROUPS = (
    "building",
    "scale",
    "narratives",
    "clicks",
    "starting",
    "commands",
    "audience",
    "intake",
    "places",
    "words",
    "pronouns",
    "coding",
    "validation",
    "comparison",
    "speech",
)

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No such group: {', '.join(sorted(unknown))}. Choose from {', '.join(GROUPS)}.")
print("| Case | Undertold | Peer | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
for group in sys.argv[1:] or GROUPS:
    for comparison in import_module(f"benchmarks.{group}").cases():
        print(comparison.row, flush=True)
