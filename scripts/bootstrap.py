"""Run a command in the project's locked environment, installing whatever that takes.

This needs only the standard library, because it runs before anything is installed.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def apt_install(*packages: str) -> None:
    """On Debian and Ubuntu, those that are missing. Elsewhere, the tests that need them are skipped."""
    if (
        not shutil.which("apt-get")
        or not subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode
    ):
        return
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *packages], check=True)


def find_uv() -> str:
    """uv from the PATH, or else a private copy in `.tools`."""
    programs = ROOT / ".tools" / ("Scripts" if os.name == "nt" else "bin")
    found = shutil.which("uv") or shutil.which("uv", path=programs)
    if found:
        return found
    if importlib.util.find_spec("ensurepip") is None:  # Debian and Ubuntu package it apart from Python
        apt_install("python3-venv")
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return str(programs / "uv")


def run(*command: str, cwd: Path | None = None, dev: bool = True) -> None:
    """Run `command`, and exit with its status if it fails."""
    groups = [] if dev else ["--no-dev"]
    try:
        status = subprocess.call([find_uv(), "run", "--locked", "--project", ROOT, *groups, *command], cwd=cwd)
    except KeyboardInterrupt:
        status = 130
    if status:
        sys.exit(status)
