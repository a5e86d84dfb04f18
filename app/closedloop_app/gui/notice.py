"""News and errors, in a strip that never blocks the window, so that the light can always be turned off."""

import re
import traceback

from PyQt5.QtWidgets import QApplication, QFrame

from closedloop.errors import InputError, RunFailed
from closedloop_app.gui.controls import button, label, row
from closedloop_devices.settings import DANGER, DeviceError

IN_THE_WINDOW = {
    r"`closedloop calibrate (scale|light)`": r"the \1 step under Set up",
    r"`closedloop doctor`": "The rig check",
    r"give --condition": "choose a condition",
    r" --unfinished takes it in\.": "",
}
MOST_LINES = 4


def in_words(text: str) -> str:
    """A message of the engine, with the window's own mends in place of commands."""
    for command, words in IN_THE_WINDOW.items():
        text = re.sub(command, words, text)
    return text


def sentence(error: BaseException) -> str:
    if not isinstance(error, InputError | RunFailed | DeviceError):
        return f"Something unforeseen went wrong ({error!r}). Try again. If it recurs, copy the details and report it."
    lines = in_words(str(error)).split("\nTraceback")[0].splitlines()
    lead = "The run failed. " * bool(isinstance(error, RunFailed) and error.path)
    return lead + "\n".join(lines[:MOST_LINES]) + " The details have more." * (len(lines) > MOST_LINES)


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.words, self._details, self._warning = label(wraps=True), "", ""
        self.copy = button("Copy details", "Put the whole error on the clipboard.", self._copy)
        self.setLayout(layout := row((self.words, 1), self.copy, button("Dismiss", "Hide this message.", self.hide)))
        layout.setContentsMargins(10, 4, 4, 4)
        self.hide()

    def say(self, text: str, details: str = "") -> None:
        """A warning that something may still be on stays above it, until it is dismissed."""
        if self._is_warning and DANGER not in text:
            text, details = f"{self._warning}\n{text}", self._details + details
        else:
            self._warning = text
        self.words.setText(text)
        self._details = details
        self.copy.setVisible(bool(details))
        self.setProperty("role", "trouble" if details else "news")
        if style := self.style():  # which applies the role
            style.unpolish(self)
            style.polish(self)
        self.show()

    @property
    def _is_warning(self) -> bool:
        return not self.isHidden() and DANGER in self._warning

    def clear(self) -> None:
        self.setVisible(self._is_warning)

    def complain(self, error: BaseException, is_blind: bool = False) -> None:
        details = "".join(traceback.format_exception(error))
        if isinstance(error, RunFailed) and error.path and (trace := error.path / "traceback.txt").exists():
            details += trace.read_text(encoding="utf-8")
        self.say(re.sub(r"[\d.]+ and [\d.]+ °C", "(hidden)", sentence(error)) if is_blind else sentence(error), details)

    def _copy(self) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(self._details)
