"""Run: the next dish, from its details to its end."""

from dataclasses import replace
from typing import Any

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QWidget

from closedloop.errors import InputError
from closedloop.experiment.planning import animal_details, assign, checked_plan, filmed, manual_cues
from closedloop.experiment.schedule import read_series
from closedloop.loop.caller import Run
from closedloop.loop.plan import Plan
from closedloop.records import NOTE_LETTERS
from closedloop.session.session import Session
from closedloop_app.gui.conductor import Conductor, Stage
from closedloop_app.gui.controls import action, button, column, entry, label, panel, row, scrolling, split
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.launch_panel import LaunchPanel
from closedloop_app.gui.live_view import LiveView
from closedloop_app.gui.notice import sentence
from closedloop_app.gui.tasks import Task

TICK_MS, SETTLE_MS = 28, 400
WORDS = {
    Stage.IDLE: ("Prepare (Space)", "The rig is closed. Prepare opens it, with the light off."),
    Stage.PREPARING: (
        "Start (Space)",
        "Opening the rig, and waiting for its plate. The very first time takes a minute.",
    ),
    Stage.ARMED: ("Start (Space)", "Ready, with the light off."),
    Stage.RUNNING: ("Stop (X)", "Running. Settings are locked."),
    Stage.STOPPING: ("Stop (X)", "Closing the session."),
}


class RunPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.conductor, self._planner = desk, Conductor(desk), desk.worker()
        self.launch, self.live, self.state = LaunchPanel(desk.settings), LiveView(), label(role="dim", wraps=True)
        self.plan: Plan | None = None
        self._problem, self._note_s, self._starts_itself, self._was_blind = "", 0.0, False, desk.is_blind
        self.main = button(
            "", "Start once all is confirmed, or stop early. The data so far is kept.", self._act, "main"
        )
        self.main.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or a second Space would press it, and stop the run
        self.note = entry("Type the note, then Enter", "It is dated to when you asked for it.")
        self.note.setMaxLength(NOTE_LETTERS)
        self.note.hide()
        self.note.returnPressed.connect(self._enter)
        self._note = button("Note (N)", "Add a note to this run's events.", self._begin_note)
        self._swap = button("Swap head (S)", "Exchange head and tail of the larva in the close-up.", self._swap_head)
        self.keys = {
            "confirm": action(self, "&Confirm the next item", ["Return", "Enter"], self._enter),
            "start": action(self, "&Start", "Space", self._act),
            "note": action(self, "Add a &note", "N", self._begin_note),
            "swap": action(self, "S&wap head and tail", "S", self._swap_head),
            "stop": action(self, "S&top", "X", self._act),
        }
        side = panel(column((scrolling(self.launch), 1), self.state, self.note, row(self._note, self._swap), self.main))
        side.setMinimumWidth(280)
        panel(row(split("run", (side, 21), (self.live, 79))), self)
        self._settle, self._ticker = QTimer(self), QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.timeout.connect(self._make_plan)
        self._ticker.setTimerType(Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._ticker.start(TICK_MS)
        for signal in (desk.protocol.changed, desk.rig.changed, desk.sessions_changed, self.launch.edited):
            signal.connect(self.replan)
        desk.mode_changed.connect(lambda: self.replan() if desk.is_blind != self._was_blind else None)
        self.launch.ticked.connect(self._refresh)
        self.conductor.changed.connect(self._refresh)
        self.conductor.ended.connect(self._end)
        self._refresh()

    def showEvent(self, event: Any) -> None:
        """What was prepared stays so behind Design and Review. Set up takes the devices."""
        if self.conductor.stage is Stage.IDLE and not event.spontaneous():
            self.replan()
        self.live.setFocus()
        self._refresh()

    def hideEvent(self, event: Any) -> None:
        self._refresh()

    def start_when_armed(self) -> None:
        self._starts_itself = True

    def replan(self, opens_rig: bool = True) -> None:
        """What was prepared is dropped at once, so that only what is on the screen can start."""
        if not self.conductor.has_begun:
            self.plan, self._problem, self._opens_rig, self._was_blind = None, "", opens_rig, self._desk.is_blind
            self._planner.cancel()
            self.conductor.release()
            self.launch.ask_for([], [])
            self._settle.start(SETTLE_MS)
        self._refresh()

    def _make_plan(self) -> None:
        desk, launch = self._desk, self.launch
        if not self.isVisible():
            return None
        try:
            launch.offer(protocol := desk.protocol.checked(), desk.is_blind)
            rig = desk.measured_rig()
        except InputError as error:
            return self._refuse(error)
        assert protocol
        animal, out, video = launch.animal(), desk.folder, launch.video.currentData()
        condition, group = launch.condition.currentData(), launch.group.currentData()
        more: dict[str, Any] = {"operator": launch.lines["operator"].text(), "blind": desk.is_blind, "watched": True}

        def work(task: Task) -> Plan:
            plan = checked_plan(protocol, rig, None, False)
            task.tell(launch.show_series, read_series(plan, out, animal))
            return replace(filmed(assign(plan, out, condition, group, animal), video), **more)

        self._planner.start(work, self._adopt, self._refuse)
        return None

    def _refuse(self, error: Exception) -> None:
        self._problem = sentence(error)
        self.launch.due.setText("Nothing can run")
        self._refresh()

    def _adopt(self, plan: Plan) -> None:
        """A real plate is heated only when the operator asks."""
        animals, cues = list(animal_details(plan)), list(manual_cues(plan))
        self.plan = plan = replace(plan, to_confirm=(*animals, *cues))
        self.launch.show_plan(plan)
        self.launch.ask_for(animals, cues)
        self.live.adopt(plan)
        if self._opens_rig and not (plan.rig.temperature and plan.rig.temperature.is_real):
            self.conductor.prepare(plan, self._desk.folder)
        self._refresh()

    def _act(self) -> None:
        conductor = self.conductor
        if conductor.has_begun:
            conductor.stop("Stopped by the operator.")
        elif self.plan and conductor.stage is Stage.IDLE:
            self._desk.notice.clear()
            conductor.prepare(self.plan, self._desk.folder)
        elif conductor.stage is Stage.ARMED and self.launch.is_confirmed and self._is_current():
            self._desk.notice.clear()
            self._desk.long_work.cancel()
            self.send_note()
            self.live.begin()
            conductor.begin()

    def _is_current(self) -> bool:
        """Whether no file has changed since the plan was made."""
        self._desk.protocol.follow_file()
        self._desk.rig.follow_file()
        if self.plan and not self.plan.inputs.are_current():
            self.replan()
        if self.plan is None:
            self._desk.notice.say("A file has changed, and has been read again. Confirm, and start once more.")
        return self.plan is not None

    def _enter(self) -> None:
        if self.note.isVisible():
            self.send_note()
        elif not self.conductor.has_begun:
            self.launch.tick_next()

    def _begin_note(self) -> None:
        if self.conductor.run and not self.note.text():
            self._note_s, self._noted = self.conductor.run.now_s(), self.conductor.run
            self.note.show()
        self.note.setFocus()

    def send_note(self) -> None:
        """To the run in which it was begun, even if that has ended since."""
        if self.note.text().strip():
            self._noted.note(self._note_s, self.note.text())
        self.note.clear()
        self.note.hide()
        self.live.setFocus()

    def _swap_head(self) -> None:
        if self.conductor.run and self.live.chosen is not None:
            self.conductor.run.swap(self.live.chosen)

    def _tick(self) -> None:
        if (run := self.conductor.run) and self.conductor.stage is not Stage.IDLE:
            self.live.tick(run, self.conductor.has_begun)
        if self._starts_itself and self.conductor.stage is Stage.ARMED and self._desk.rig.draft is None:
            self.launch.tick_next()
            self._act()
            self._starts_itself = not self.conductor.has_begun

    def _end(self, run: Run | None, result: Session | Exception) -> None:
        if run:
            self.live.draw_results(run)
            self.launch.condition.setCurrentIndex(0)  # a choice is for one run
            self.launch.group.setCurrentIndex(0)
            self._desk.sessions_changed.emit()
        if isinstance(result, Exception):
            self._desk.notice.complain(result, self._desk.is_blind)
            self.replan(opens_rig=False)
        else:
            info, left = result.info, any(arena["status"] == "left" for arena in result.info["arenas"])
            ending = f"The run is {result.status}. {info['reason']}{' A larva left its arena.' * left}".strip()
            self._desk.notice.say(f"{ending} {info['timing']['duration_s']:.0f} s are saved in {result.path.name}.")

    def _refresh(self) -> None:
        stage, has_begun, is_here = self.conductor.stage, self.conductor.has_begun, self.isVisible()
        can_start = stage is Stage.ARMED and self.launch.is_confirmed
        can_act = bool(self.plan) and (can_start or stage in (Stage.IDLE, Stage.RUNNING))
        caption, state = WORDS[stage] if self.plan else ("Start (Space)", self._problem or "Checking the protocol.")
        self.main.setText(caption)
        self.main.setEnabled(can_act)
        self.state.setText(state + " Confirm the list, and start." * (stage is Stage.ARMED and not can_start))
        self.launch.setEnabled(not has_begun)
        for widget in (self._note, self._swap):
            widget.setEnabled(stage is Stage.RUNNING)
        for name, key in self.keys.items():
            allowed = {"confirm": True, "start": can_act and not has_begun}.get(name, stage is Stage.RUNNING)
            key.setEnabled(allowed and is_here)
        if stage in (Stage.IDLE, Stage.PREPARING):
            self.live.clear("Opening the camera" if stage is Stage.PREPARING else "The camera is closed")
