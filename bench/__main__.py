"""`python -m bench [NAME...]` prints a Markdown table."""

import importlib
import sys

BENCHMARKS = (
    "rays",
    "sight",
    "hearing",
    "learning",
    "ticks",
    "refresh",
    "acoustics",
    "smoothness",
    "streaming",
    "scale",
    "logs",
    "environments",
    "godot",
)

print("| Work | Beside | Result |\n|---|---|---|")
for name in sys.argv[1:] or BENCHMARKS:
    for row in importlib.import_module(f"bench.{name}").run():
        print(f"| {' | '.join(row)} |", flush=True)
