"""Run the benchmarks named on the command line, or all of them. Each prints its figures beside its targets."""

import importlib
import platform
import sys

import psutil

NAMES = [
    "tracker",
    "loop",
    "window",
    "edges",
    "stopping",
    "science",
    "simulate",
    "heads",
    "groups",
    "turns",
    "recordings",
    "board",
    "statistics",
    "papers",
    "analysis",
    "everything",
    "soak",
]

chosen = sys.argv[1:] or NAMES
if unknown := set(chosen) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. The choices are: {', '.join(NAMES)}.")
print(f"{platform.platform()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
for name in chosen:
    module = importlib.import_module(f"scripts.benchmarks.{name}")
    print(f"\n{name}: {module.__doc__.splitlines()[0]}", flush=True)
    module.main()
