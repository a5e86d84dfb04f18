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
QT_LIBRARIES = [
    "fonts-dejavu-core", "libdbus-1-3", "libfontconfig1", "libgl1", "libglib2.0-0", "libxcb-icccm4", "libxcb-image0",
    "libxcb-keysyms1", "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xinerama0", "libxcb-xkb1",
    "libxkbcommon-x11-0",
]  # fmt: skip
"""What the window needs of Debian and Ubuntu."""


def _is_installed(package: str) -> bool:
    """Newer releases add t64 to the names of some libraries."""
    ask = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", package, f"{package}t64"]
    return "installed" in subprocess.run(ask, capture_output=True, text=True).stdout.split()


def apt_install(*packages: str) -> None:
    """On Debian and Ubuntu, those that are missing. Elsewhere, the tests that need them are skipped."""
    if not shutil.which("apt-get") or all(map(_is_installed, packages)):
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
