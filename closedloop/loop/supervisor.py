"""The supervisor's process: it starts the loop, records it, and stands by to turn its lights off."""

import pickle
import threading
from typing import TYPE_CHECKING

from closedloop.errors import InputError
from closedloop.loop.family import Child, Parent, leave
from closedloop.loop.shared import Phase

if TYPE_CHECKING:
    from closedloop.loop.aftermath import Orders
    from closedloop.loop.recorder import Recorder

WATCH_S = 0.05
SILENT_S = 1.0
"""A loop that has not beaten for this long is ended."""
DRAIN_S = 0.2


class Supervisor:
    def __init__(self, parent: Parent, loop: Child) -> None:
        self._shared, self._loop = parent.shared, loop
        self._loop_has_ended = threading.Event()
        self._is_stopping = False
        self._disk_error: Exception | None = None

    def obey(self, order: str, detail: str) -> None:
        self._is_stopping = True
        self._loop.tell("stop", detail if order == "stop" else "The program that started the run has ended.")

    def run(self, orders: "Orders") -> None:
        # Imported here, while the loop loads on the other core.
        from closedloop.loop import aftermath
        from closedloop.loop.recorder import Recorder
        from closedloop.session import writer

        shared = self._shared
        while shared.loop["phase"] == Phase.STARTING and not self._loop.has_ended(0.01):
            pass
        if shared.loop["phase"] == Phase.STARTING or self._is_stopping:
            return
        try:
            folder = writer.create(orders.out, orders.info, orders.inputs)
        except InputError as error:
            shared.supervisor["refusal"] = str(error)
            return
        shared.supervisor["folder"] = str(folder)
        recorder = Recorder(folder, shared)
        recording = threading.Thread(
            target=self._record, args=(recorder,), daemon=True
        )  # a slow disk must not blind us
        recording.start()
        self._loop.tell("go")
        reason = self._watch()
        self._loop.end()
        aftermath.blame(shared, reason)
        aftermath.ensure_dark(shared, orders)
        aftermath.log_fault(shared, orders)
        self._loop_has_ended.set()
        recording.join()
        if self._disk_error:
            shared.loop["status"], shared.loop["reason"] = (
                "failed",
                f"The session could not be written: {self._disk_error}",
            )
        aftermath.conclude(shared)

    def _watch(self) -> str:
        """Return when the loop has ended or must be, with the reason in case it gave none."""
        beats, silent = -1, 0
        while not self._loop.has_ended(0.0):
            self._loop_has_ended.wait(WATCH_S)
            silent = silent + 1 if self._shared.loop["beats"] == beats else 0
            beats = self._shared.loop["beats"]
            if silent * WATCH_S >= SILENT_S:
                return f"The loop fell silent for {SILENT_S:g} s, and was ended."
        return f"The loop's process died, with exit code {self._loop.process.returncode}."

    def _record(self, recorder: "Recorder") -> None:
        try:
            while not self._loop_has_ended.wait(DRAIN_S):
                recorder.drain()
            recorder.close()
        except Exception as error:
            self._disk_error = error
            self._loop.tell("stop")


def main() -> None:
    parent = Parent()
    loop = Child("closedloop.loop.realtime", parent.shared)
    plan, orders = parent.job(), parent.job()
    loop.give(plan)
    supervisor = Supervisor(parent, loop)
    parent.listen(supervisor.obey)
    supervisor.run(pickle.loads(orders))
    loop.end()
    leave()


if __name__ == "__main__":
    main()
