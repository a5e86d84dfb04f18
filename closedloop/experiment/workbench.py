"""A rig's devices, opened in this process to be measured."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.files import toml
from closedloop.loop.dark import STILL_ON, guarded
from closedloop.loop.view import Glimpse, Lookout
from closedloop.records import BODY_IN_IMAGE
from closedloop.rig import Rig, SimulatedCamera
from closedloop.rig.calibration import levels_of
from closedloop.rig.rig import DraftRig
from closedloop.session.outputs import output_folder
from closedloop_devices.cameras import Camera, Frame, Image
from closedloop_devices.clock import RealClock
from closedloop_devices.lights import Board, Light
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError

TEND_S = 0.05


def load_draft(path: str | Path) -> Rig:
    return toml.load(DraftRig, Path(path).expanduser())


def light_named(rig: Rig, name: str | None) -> str:
    if name is None and len(rig.light) == 1:
        return next(iter(rig.light))
    if name is None or name not in rig.light:
        raise InputError(f"Name one of the rig's lights. {suggestion(name, rig.light)}")
    return name


class Lamp:
    """A light that stays as it is set while someone reads a meter."""

    def __init__(self, light: Light) -> None:
        self.light, self.lock, self._failure = light, threading.Lock(), ""

    def set(self, code: int) -> None:
        with self.lock:
            self.check()
            self.light.write(code)

    def check(self) -> None:
        if self._failure:
            raise DeviceError(self._failure)

    def tend(self) -> None:
        try:
            self._failure = self._failure or self.light.tend().fault
        except DeviceError as error:
            self._failure = str(error)


class Workbench:
    def __init__(self, rig: Rig, stack: ExitStack) -> None:
        self.rig, self._stack, self._ports = rig, stack, stack.enter_context(Ports())
        self.on_frame: Callable[[], None] = lambda: None
        self._world: Any = None
        self._camera: Camera | None = None

    @property
    def camera(self) -> Camera:
        settings = self.rig.camera
        if self._camera is None and isinstance(settings, SimulatedCamera):
            from closedloop.simulation.camera import WorldCamera  # compiled code that a real rig need not load
            from closedloop.simulation.world import World

            self._world = World(self.rig, 0)
            self._camera = WorldCamera(self._world, 0)
        elif self._camera is None and not isinstance(settings, SimulatedCamera):
            self._camera = settings.open()
            self._stack.callback(self._camera.close)
        assert self._camera
        return self._camera

    def picture(self, frames: int = 1) -> Image:
        """In grey, and the mean of several."""
        grey: Image = np.mean([np.atleast_3d(self.camera.snapshot()).mean(axis=2) for _ in range(frames)], axis=0)
        return grey

    def frames(self) -> Iterator[Frame]:
        camera, clock = self.camera, RealClock()
        for frame in camera.frames(clock, clock.now()):
            self.on_frame()
            yield frame

    def glimpses(self) -> Iterator[Glimpse]:
        """The live image, and what the tracker makes of it once there is a scale. A recording plays once."""
        from closedloop.loop.assembly import make_tracker  # compiled code comes with it

        rig = self.rig
        animals = rig.tracking.animals * len(rig.arena_names)
        lookout = Lookout(make_tracker(rig), animals) if rig.camera.mm_per_px else None
        for frame in self.frames():
            yield Glimpse(frame.image.copy(), lookout.look(frame.image) if lookout else np.empty(0, BODY_IN_IMAGE))

    @contextmanager
    def lamp(self, name: str, judged: bool = True) -> Iterator[Lamp]:
        """It is dark afterwards, whatever happens. Unless `judged`, its photodiode is not held to its calibration."""
        settings = self.rig.outputs[name]
        if isinstance(settings, Board) and not judged:
            settings = settings.model_copy(update={"calibration": None})
        light = settings.open(self._ports)
        if settings.link:
            self._stack.enter_context(guarded(settings))
        if self._world and name in self.rig.light:
            light = self._world.lit_by(light, levels_of(settings, light.steps), 0, "red", RealClock())
        lamp, is_done = Lamp(light), threading.Event()

        def tend() -> None:
            while not is_done.wait(TEND_S):
                with lamp.lock:
                    lamp.tend()

        (thread := threading.Thread(target=tend, daemon=True)).start()
        try:
            yield lamp
            lamp.check()
        finally:
            is_done.set()
            thread.join()
            try:
                light.write(0)
            except DeviceError as error:
                raise DeviceError(f"{STILL_ON} {error}") from error


@contextmanager
def workbench(rig: Rig) -> Iterator[Workbench]:
    try:
        with ExitStack() as stack:
            yield Workbench(rig, stack)
    except DeviceError as error:
        raise InputError(str(error)) from error


def save_snapshot(rig: Rig, path: Path) -> Path:
    import cv2

    with workbench(rig) as bench, output_folder(path.parent) as folder:
        path = (folder / path.name).with_suffix(".png")
        path.write_bytes(cv2.imencode(".png", bench.camera.snapshot())[1].tobytes())
    return path
