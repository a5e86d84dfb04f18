"""Measure a rig, and say what to mend."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np

from closedloop.errors import InputError
from closedloop.experiment.workbench import Lamp, Workbench, load_draft, workbench
from closedloop.rig.calibration import levels_of
from closedloop_devices.cameras import Frame, Image
from closedloop_devices.cameras.opencv import find_cameras
from closedloop_devices.ports import find_ports, resolve
from closedloop_devices.settings import DeviceError

WATCH_S, PINGS, FLASHES, FLASH_S = 2.0, 20, 6, 0.3
SLOW_TRIP_MS = 8.0
"""Beyond the wire's own time."""
LATENCY_TIMERS = Path("/sys/bus/usb-serial/devices")


class Finding(NamedTuple):
    subject: str
    result: str
    mend: str = ""


def examine(rig_path: str | Path | None = None, on_frame: Callable[[], None] = lambda: None) -> Iterator[Finding]:
    """It opens only the rig's own devices. It flashes each calibrated light, so take the larvae out.

    `on_frame` can call it off, by raising.
    """
    yield Finding("ports", ", ".join(find_ports().values()) or "none")
    yield Finding("USB cameras", ", ".join(find_cameras().values()) or "none")
    yield Finding("firmware", str(resources.files("closedloop_devices") / "firmware" / "closedloop" / "closedloop.ino"))
    if rig_path is None:
        return
    rig = load_draft(rig_path)
    if rig.camera.mm_per_px is None:
        yield Finding("scale", "missing", "Run `closedloop calibrate scale`.")
    with workbench(rig) as bench:
        bench.on_frame = on_frame
        camera = list(_guarded("camera", _camera(bench)))
        yield from camera
        for name in rig.outputs:
            yield from _guarded(name, _output(bench, name, can_see=camera[0].result != "failed"))
        if rig.temperature:
            yield from _guarded("plate", _plate(bench))


def _guarded(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (DeviceError, InputError) as error:
        yield Finding(subject, "failed", str(error))


def _watch(bench: Workbench, duration_s: float) -> Iterator[Frame]:
    start_s = time.perf_counter()
    for frame in bench.frames():
        yield frame
        if time.perf_counter() - start_s > duration_s:
            return


def _camera(bench: Workbench) -> Iterator[Finding]:
    period_s, image = bench.camera.period_s, bench.camera.snapshot()
    seen = [(frame.number, frame.ready_s) for frame in _watch(bench, max(WATCH_S, 4 * period_s))]
    fps, lost = (len(seen) - 1) / max(seen[-1][1] - seen[0][1], 1e-9), seen[-1][0] - seen[0][0] + 1 - len(seen)
    mend = "Shorten the exposure, shrink the image, or give the camera a USB port to itself." * (fps * period_s < 0.9)
    yield Finding(
        "camera", f"{image.shape[1]}×{image.shape[0]} at {fps:.1f} fps, of {1 / period_s:.1f}; {lost} lost", mend
    )
    yield exposure(image)


def exposure(image: Image) -> Finding:
    saturated = float((image >= max(image.max(), 255)).mean())
    mend = "Shorten the exposure, or dim the infrared." * (saturated > 0.1)
    return Finding("exposure", f"median {np.median(image):g}, brightest {image.max()}, {saturated:.1%} saturated", mend)


def _output(bench: Workbench, name: str, can_see: bool) -> Iterator[Finding]:
    settings = bench.rig.outputs[name]
    with bench.lamp(name) as lamp:
        trip_ms = 0.0
        if settings.link:
            trip_ms = _round_trip_ms(lamp)
            yield Finding(
                name, f"round trip {trip_ms:.1f} ms", _slow_link(settings.link, trip_ms - 4000 * settings.write_s)
            )
        if name in bench.rig.light and bench.rig.light[name].calibration is None:
            yield Finding(name, "not calibrated", "Run `closedloop calibrate light`.")
        elif name in bench.rig.light and can_see and bench.camera.duration_s == np.inf:
            yield from _flash(bench, name, lamp)


def _round_trip_ms(lamp: Lamp) -> float:
    trips_s = []
    with lamp.lock:
        for _ in range(PINGS):
            start_s = time.perf_counter()
            lamp.light.ping()
            trips_s.append(time.perf_counter() - start_s)
    return 1000 * float(np.median(trips_s))


def _slow_link(port: str, excess_ms: float) -> str:
    with suppress(OSError, ValueError):
        timer = LATENCY_TIMERS / Path(resolve(port)).resolve().name / "latency_timer"
        if (timer_ms := int(timer.read_text())) > 2:
            return f"Its FTDI latency timer is at {timer_ms} ms. As root, write 1 to {timer}."
    slow = "If it has an FTDI chip, set its latency timer from 16 to 1 ms (on Windows, in Device Manager)."
    return slow * (excess_ms > SLOW_TRIP_MS)


def _brightness(image: Image) -> float:
    return float(image[::4, ::4].mean())


def _flash(bench: Workbench, name: str, lamp: Lamp) -> Iterator[Finding]:
    """Switch the light as frames arrive, as the loop does, and time how soon each switch is seen."""
    levels, hold_s = levels_of(bench.rig.light[name], lamp.light.steps), max(FLASH_S, 5 * bench.camera.period_s)
    code, switches_s, seen = levels.code_for(np.inf), [time.perf_counter()], []
    for frame in _watch(bench, (2 * FLASHES + 1) * hold_s):
        seen.append((time.perf_counter(), len(switches_s) - 1, _brightness(frame.image)))
        if seen[-1][0] - switches_s[-1] > hold_s:
            lamp.set(code * (len(switches_s) % 2))
            switches_s.append(time.perf_counter())
    lamp.set(0)
    times_s, phases, greys = np.transpose(seen)
    delays_s = times_s - np.take(switches_s, phases.astype(int))
    dark, lit = (greys[(delays_s > hold_s / 2) & (phases % 2 == is_lit)] for is_lit in (0, 1))
    leak = float(lit.mean() - dark.mean())
    if leak < max(0.2, 5 * dark.std()):
        yield Finding(name, "no leak into the image. To time light to camera to light, take the infrared filter off")
        return
    mend = "Fit an infrared filter, unless it is off for this test."
    yield Finding(
        name,
        f"leaks {leak:.1f} grey levels into the image at {levels.w_m2[code]:.3g} W/m²",
        mend * bool(leak > 0.1 * dark.mean()),
    )
    shown = (greys > dark.mean() + leak / 2) == (phases % 2 == 1)
    firsts_s = [delays_s[here][0] for phase in range(1, len(switches_s)) if (here := shown & (phases == phase)).any()]
    yield Finding(
        name,
        f"light to camera to light: median {1000 * np.median(firsts_s):.1f} ms, most {1000 * max(firsts_s):.1f} ms",
    )


def _plate(bench: Workbench) -> Iterator[Finding]:
    assert bench.rig.temperature
    with closing(bench.rig.temperature.open()) as plate:
        yield Finding("plate", "{:.1f} and {:.1f} °C".format(*plate.read_c()))
