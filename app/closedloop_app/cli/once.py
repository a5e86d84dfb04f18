"""An analysis is repeated only if its inputs, its settings, its results or the program have changed."""

import contextlib
import functools
import hashlib
import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import closedloop
from closedloop_app.cli.options import Again, Scheduler
from closedloop_app.cli.terminal import say


class Done(NamedTuple):
    notes: list[str]
    written: list[Path]


def _stamps(paths: Iterable[Path]) -> dict[str, list[int]]:
    """The size and time of each file at or below `paths`."""
    files = {file for path in paths for file in (path.resolve(), *path.resolve().rglob("*")) if file.is_file()}
    return {str(file): [(stat := file.stat()).st_size, stat.st_mtime_ns] for file in files}


def _inputs(settings: dict[str, Any]) -> dict[str, list[int]]:
    given = [value for name, values in settings.items() if name != "out" for value in _each(values)]
    program = Path(closedloop.__file__).parent.rglob("*.py")
    return _stamps([*program, *(value.expanduser() for value in given if isinstance(value, Path))])


def _fingerprint(settings: dict[str, Any], stamps: dict[str, list[int]]) -> str:
    return hashlib.sha256(json.dumps([settings, stamps], default=str, sort_keys=True).encode()).hexdigest()


def _each(values: Any) -> list[Any]:
    return values if isinstance(values, list) else [values]


def once(command: Callable[..., Done]) -> Callable[..., None]:
    """Also gives the command --scheduler and --again, and prints what it did."""

    @functools.wraps(command)
    def run(scheduler: str | None, again: bool, **settings: Any) -> None:
        import platformdirs

        name = hashlib.sha256(f"{command.__name__} {settings['out'].resolve()}".encode()).hexdigest()[:24]
        record, done = platformdirs.user_cache_path("closedloop") / "analyses" / f"{name}.json", None
        inputs = _inputs(settings)  # before the work, so that a run that ends during it is noticed next time
        with contextlib.suppress(OSError, ValueError):
            fingerprint, notes, names = json.loads(record.read_text(encoding="utf-8"))
            if not again and fingerprint == _fingerprint(settings, inputs | _stamps(written := list(map(Path, names)))):
                done, verb = Done(notes, written), "Nothing has changed, so this kept"
        if done is None:
            with closedloop.cluster(scheduler):
                done, verb = command(**settings), "Wrote"
            names = [str(path.resolve()) for path in done.written]
            with contextlib.suppress(OSError):
                record.parent.mkdir(parents=True, exist_ok=True)
                fingerprint = _fingerprint(settings, inputs | _stamps(done.written))
                record.write_text(json.dumps([fingerprint, done.notes, names]), encoding="utf-8")
        for note in done.notes:
            say(note)
        say(f"{verb} {', '.join(path.name for path in done.written)} in {done.written[0].parent}")

    added = {"scheduler": (None, Scheduler), "again": (False, Again)}
    extra = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (default, kind) in added.items()
    ]
    vars(run)["__signature__"] = inspect.Signature([*inspect.signature(command).parameters.values(), *extra])
    run.__annotations__ = command.__annotations__ | {name: kind for name, (_, kind) in added.items()}
    return run
