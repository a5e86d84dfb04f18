"""Parents and children. A child gets its job and its orders through a pipe, and winds down when that closes."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from closedloop.loop.shared import Shared


class Child:
    """A plain subprocess, so that it can be started from a notebook or from a script with no `__main__` guard."""

    def __init__(self, module: str, shared: Shared) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(folder or "." for folder in sys.path),
            "OPENBLAS_NUM_THREADS": "1",  # idle threads of its pool would spin beside the loop
            "OPENCV_LOG_LEVEL": "SILENT",
            "OPENCV_FFMPEG_LOGLEVEL": "-8",
        }
        # Out of the terminal's process group, so that Ctrl-C reaches the caller alone and the run ends in order.
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        else:
            flags = 0
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, shared.handle],
            stdin=subprocess.PIPE,
            env=environment,
            pass_fds=shared.descriptors,
            start_new_session=True,
            creationflags=flags,
        )

    def give(self, job: bytes) -> None:
        self._send(b"%d\n" % len(job) + job)

    def tell(self, order: str, detail: str = "") -> None:
        self._send(f"{order} {' '.join(detail.split())}\n".encode())

    def _send(self, data: bytes) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):  # it has ended, which its watcher will see
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def has_ended(self, within_s: float = 0.0) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(within_s)
        return self.process.returncode is not None

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()


class Parent:
    """The child's end of the pipe."""

    def __init__(self) -> None:
        self.shared = Shared(sys.argv[1])
        # Off standard input, where a waiting read can stall the loading of libraries on Windows.
        self._pipe = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def job(self) -> bytes:
        size = int(self._pipe.readline() or -1)
        job = self._pipe.read(max(size, 0))
        if len(job) != size:
            leave()
        return job

    def listen(self, obey: Callable[[str, str], None]) -> None:
        """Pass on each order. A signal to end counts as "stop", and the closing of the pipe as "gone"."""

        def read() -> None:
            for line in self._pipe:
                order, _, detail = line.decode().rstrip("\n").partition(" ")
                obey(order, detail)
            obey("gone", "")

        def on_signal(number: int, frame: object) -> None:
            # On a thread, because the code that was interrupted may hold a lock that `obey` needs.
            threading.Thread(target=obey, args=("stop", f"Stopped by {signal.Signals(number).name}.")).start()

        signal.signal(signal.SIGINT, on_signal)
        signal.signal(signal.SIGTERM, on_signal)
        threading.Thread(target=read, daemon=True).start()


def raise_priority() -> bool:
    """Above other programs, yet not real-time: a cue that hangs must not freeze the computer. Threads inherit it."""
    import psutil

    try:
        psutil.Process().nice(getattr(psutil, "HIGH_PRIORITY_CLASS", -15))
    except psutil.AccessDenied:
        return False
    return True


def leave() -> NoReturn:
    """End this child now, without waiting for threads that may be stuck in a device or on the pipe."""
    with contextlib.suppress(OSError, AttributeError):
        sys.stdout.flush()
    os._exit(0)
