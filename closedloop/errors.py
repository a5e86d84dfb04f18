"""The two ways in which work ends early."""

from pathlib import Path


class InputError(ValueError):
    """A file, setting or device is wrong. The message names the cause and the mend."""


class RunFailed(RuntimeError):
    """A run began and could not finish. What it recorded is in the session at `path`."""

    def __init__(self, reason: str, path: Path | None = None) -> None:
        super().__init__(reason if path is None else f"{reason}\nThe data so far is in {path}")
        self.reason = reason
        self.path = path

    def __reduce__(self) -> tuple[type, tuple[str, Path | None]]:
        return RunFailed, (self.reason, self.path)
