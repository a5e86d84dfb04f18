"""Work that is done off the window's thread."""

import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt5.QtCore import QObject, pyqtSignal

from closedloop_devices.settings import DANGER


class Cancelled(Exception):
    pass


class Task:
    """A job's link to the window."""

    def __init__(self, worker: "Worker", title: str) -> None:
        self.title, self._worker = title, worker
        self.share = 0.0
        """How much is done."""
        self.cancelled, self.ended = threading.Event(), threading.Event()
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def cancel(self) -> None:
        self.cancelled.set()
        self._answers.put(None)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, done: float, total: float) -> None:
        self.check()
        self.share = done / total

    def tell(self, function: Callable[..., object], *arguments: Any) -> None:
        """Call it on the window's thread, unless this has been cancelled by then."""
        self._worker.call.emit(lambda: self.cancelled.is_set() or function(*arguments))

    def ask(self, show: Callable[..., object], *arguments: Any) -> Any:
        """Wait for the `answer` to a question that `show` puts."""
        self.tell(show, *arguments)
        answer = self._answers.get()
        self.check()
        return answer

    def answer(self, value: Any) -> None:
        self._answers.put(value)


class Worker(QObject):
    """Does one job at a time. A new one cancels the one before, and waits until that has let go of what it held."""

    call = pyqtSignal(object)

    def __init__(self, parent: QObject, complain: Callable[[Exception], object]) -> None:
        super().__init__(parent)
        self.task: Task | None = None
        self._complain = complain
        self.call.connect(self._make_call)

    def _make_call(self, function: Callable[[], object]) -> None:
        function()

    @property
    def is_busy(self) -> bool:
        return bool(self.task and not self.task.ended.is_set())

    def start(
        self,
        job: Callable[[Task], Any],
        done: Callable[[Any], object] = lambda result: None,
        failed: Callable[[Exception], object] | None = None,
        title: str = "",
    ) -> Task:
        """With a `title`, the window shows its progress and a button to cancel it."""
        self.cancel()
        before, self.task = self.task, (task := Task(self, title))

        def work(before: Task | None) -> None:
            try:
                if before:
                    before.ended.wait()
                task.check()
                task.tell(done, job(task))
            except Cancelled:
                pass
            except Exception as error:
                task.tell(failed or self._complain, error)
                if task.cancelled.is_set() and DANGER in str(error):
                    self.call.emit(partial(self._complain, error))
            finally:
                task.ended.set()

        threading.Thread(target=work, args=(before,), daemon=True).start()
        return task

    def cancel(self) -> None:
        if self.task:
            self.task.cancel()
