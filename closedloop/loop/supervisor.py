"""The supervisor's process: it starts the loop, records it, and stands by to turn its lights off."""

import pickle
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from closedloop.errors import InputError
from closedloop.loop.family import Child, Parent, leave
from closedloop.loop.shared import Phase

if TYPE_CHECKING:
    from closedloop.loop.aftermath import Orders
    from closedloop.loop.climate import Climate

WATCH_S = 0.05
SILENT_S = 1.0
"""A loop that has not beaten for this long is ended."""
Chore = Callable[[threading.Event, Callable[[str], None]], None]
"""Works until the event is set. It can fail the run, by calling the function with a reason."""


class Supervisor:
    def __init__(self, parent: Parent, loop: Child) -> None:
        self._shared, self._loop = parent.shared, loop
        self._answered, self._stopping = threading.Event(), threading.Event()
        self._failure = ""

    def obey(self, order: str, detail: str) -> None:
        if order in ("note", "swap"):
            self._loop.tell(order, detail)
            return
        if order != "go":
            self._stopping.set()
            self._loop.tell("stop", detail if order == "stop" else "The program that started the run has ended.")
        self._answered.set()

    def run(self, orders: "Orders") -> None:
        # Imported here, while the loop loads on the other core.
        from closedloop.loop import recorder, space
        from closedloop.session import averages, writer
        from closedloop_devices.settings import DeviceError

        shared = self._shared
        while shared.loop["phase"] == Phase.STARTING and not self._loop.has_ended(0.01):
            pass
        if shared.loop["phase"] == Phase.STARTING:
            return
        with ExitStack() as stack:
            try:
                space.refuse_if_short(orders, shared)
                earlier = averages.earlier_pools(orders.info, orders.out) if orders.watched else None
                climate = self._arm(orders, stack)
                while not (self._answered.wait(WATCH_S) or self._loop.has_ended()):
                    pass
                if self._stopping.is_set() or self._loop.has_ended():
                    return
                folder = writer.create(orders.out, orders.described(shared), orders.inputs)
            except (InputError, DeviceError) as error:
                shared.supervisor["refusal"] = str(error)
                return
            shared.supervisor["folder"] = str(folder)
            chores: list[Chore] = [recorder.Recorder(folder, shared, earlier).record]
            if climate:
                chores.append(partial(climate.log, folder, shared))
            if (video := orders.info["rig"]["video"])["record"] != "none":
                from closedloop.loop.film import encode

                chores.append(partial(encode, folder, shared, video["lossless"]))
            self._see_through(orders, chores)

    def _arm(self, orders: "Orders", stack: ExitStack) -> "Climate | None":
        from closedloop.loop.climate import Climate

        climate = None
        if orders.info["clock"] == "real":
            from wakepy import keep

            stack.enter_context(keep.running(on_fail="pass"))  # a computer with no desktop does not sleep
        if orders.plate:
            climate = Climate(orders.plate, orders.info["plate_c"], self._shared.supervisor["plate_c"])
            stack.callback(self._release, climate)
            climate.settle(self._stopping)
        self._shared.supervisor["armed"] = True
        return climate

    def _release(self, climate: "Climate") -> None:
        from closedloop_devices.settings import DeviceError

        try:
            climate.close()
        except DeviceError as error:
            self._shared.supervisor["warning"] = str(error)

    def _see_through(self, orders: "Orders", chores: list[Chore]) -> None:
        """Each chore has a thread, so that a slow disk or device cannot blind the watch on the loop."""
        from closedloop.loop import aftermath

        shared, recorded = self._shared, threading.Event()
        threads = [threading.Thread(target=chore, args=(recorded, self._fail), daemon=True) for chore in chores]
        for thread in threads:
            thread.start()
        self._loop.tell("go")
        reason = self._watch()
        self._loop.end()
        self._own_up()
        aftermath.blame(shared, reason)
        aftermath.ensure_dark(shared, orders)
        aftermath.log_fault(shared, orders)
        recorded.set()
        for thread in threads:
            thread.join()
        self._own_up()
        aftermath.conclude(shared)

    def _fail(self, reason: str) -> None:
        self._failure = self._failure or reason
        self._loop.tell("stop")

    def _own_up(self) -> None:
        if self._failure and self._shared.loop["status"] != "failed":
            self._shared.loop["status"], self._shared.loop["reason"] = "failed", self._failure

    def _watch(self) -> str:
        """Return when the loop has ended or must be, with the reason in case it gave none."""
        beats, silent = -1, 0
        while not self._loop.has_ended(0.0):
            time.sleep(WATCH_S)
            silent = silent + 1 if self._shared.loop["beats"] == beats else 0
            beats = self._shared.loop["beats"]
            if silent * WATCH_S >= SILENT_S:
                return f"The loop fell silent for {SILENT_S:g} s, and was ended."
        return f"The loop's process died, with exit code {self._loop.process.returncode}."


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
