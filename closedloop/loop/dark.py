"""Turn lights off whatever state they are in. As a process, it stands by to do so if its parent dies."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from closedloop.loop.family import Child, Parent, leave
from closedloop.loop.shared import Shared
from closedloop_devices.lights import OutputSettings
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DANGER, DeviceError

REOPEN_S = 1.0
"""How long to keep trying a port, which the system may not yet have taken back from a dead process."""
STILL_ON = f"The light could not be turned off and {DANGER}: switch off its power."
Key = TypeVar("Key")


def force_dark(outputs: Mapping[Key, OutputSettings | None], on_dark: Callable[[Key], None] | None = None) -> str:
    """With no handshake. Gives the reason if one could not be reached."""
    waiting, deadline_s = dict(outputs), time.perf_counter() + REOPEN_S
    with Ports() as ports:
        while True:
            failure = ""
            for key, output in list(waiting.items()):
                try:
                    if output:
                        output.force_dark(ports)
                except DeviceError as error:
                    failure = failure or str(error)
                    continue
                del waiting[key]
                if on_dark:
                    on_dark(key)
            if not failure or time.perf_counter() > deadline_s:
                return failure
            time.sleep(0.02)


@contextmanager
def guarded(output: OutputSettings) -> Iterator[None]:
    """For a light that is lit outside a run."""
    guard = Child(__name__, shared := Shared())
    shared.close()
    guard.give(pickle.dumps(output))
    try:
        yield
    finally:
        guard.end()


def main() -> None:
    parent, is_gone = Parent(), threading.Event()
    output = pickle.loads(parent.job())
    parent.listen(lambda order, detail: is_gone.set() if order == "gone" else None)
    is_gone.wait()
    force_dark({0: output})
    leave()


if __name__ == "__main__":
    main()
