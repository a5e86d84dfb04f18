"""A simulated session within one process. With no real light there is nothing to supervise."""

import threading
from pathlib import Path

from closedloop.errors import InputError, RunFailed
from closedloop.loop import aftermath, space
from closedloop.loop.plan import Plan
from closedloop.loop.realtime import Loop
from closedloop.loop.recorder import Recorder
from closedloop.loop.shared import Shared
from closedloop.session import writer


def run_solo(plan: Plan, out: Path, folder_name: str) -> Path:
    assert plan.fast
    orders, shared = aftermath.Orders.of(plan, out), Shared()
    shared.close()
    loop, has_ended, failures = Loop(shared), threading.Event(), list[str]()
    recording: list[threading.Thread] = []

    def fail(reason: str) -> None:
        failures.append(reason)
        loop.obey("stop", reason)

    def open_session() -> None:
        space.refuse_if_short(orders, shared)
        folder = writer.create(orders.out, orders.described(shared), orders.inputs, folder_name)
        shared.supervisor["folder"] = str(folder)
        recording.append(threading.Thread(target=Recorder(folder, shared).record, args=(has_ended, fail), daemon=True))
        recording[0].start()

    loop.run(lambda: plan, open_session)
    if not recording:
        raise InputError(str(shared.loop["reason"]))
    aftermath.ensure_dark(shared, orders)
    aftermath.log_fault(shared, orders)
    has_ended.set()
    recording[0].join()
    if failures:
        shared.loop["status"], shared.loop["reason"] = "failed", failures[0]
    aftermath.conclude(shared)
    folder = Path(shared.supervisor["folder"])
    if shared.loop["status"] != "complete":
        raise RunFailed(str(shared.loop["reason"]), folder)
    return folder
