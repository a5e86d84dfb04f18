"""Find a protocol by its path, or by its name in the library."""

from importlib import resources
from pathlib import Path

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.files import toml
from closedloop.files.inputs import Inputs
from closedloop.files.mistakes import at
from closedloop.files.text import read_text
from closedloop.protocol.protocol import Protocol
from closedloop.stimulus import Context, PlayedCue

LIBRARY = Path(str(resources.files("closedloop_protocols") / "library"))


def library_names() -> list[str]:
    return sorted(path.stem for path in LIBRARY.glob("*.toml"))


def protocol_path(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if str(source) not in library_names():
        mend = "Check the path." if path.suffix else suggestion(source, library_names())
        raise InputError(f"There is no protocol file {source}, and the library has none of that name. {mend}")
    return LIBRARY / f"{source}.toml"


def load_protocol(source: str | Path) -> Protocol:
    """Read a protocol from a TOML file, or take one from the library by name."""
    path = protocol_path(source)
    protocol, inputs = toml.load(Protocol, path), Inputs()
    for name, cue in protocol.cue.items():  # which reads the files that it names, and meets the limits on its size
        try:
            if isinstance(cue, PlayedCue):
                cue.ceiling(Context(protocol.duration_s, given_files=inputs))
        except InputError as error:
            raise InputError(at(path, read_text(path), ("cue", name), str(error))) from error
    return protocol
