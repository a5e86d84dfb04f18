"""The window beside a headless run, on pre-drawn 1024² frames at 200 fps, in a real X window of 1920×1080."""

import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

import closedloop
from closedloop.session.session import find_sessions
from scripts.benchmarks.report import report
from tests.rigs import CALIBRATION, simulated_frames, write_video
from tests.stand_ins import FirmataBoard

FRAMES, FPS, ROUNDS, LONG_S = 2400, 200, 3, 180
FIELD = '[cue.odor]\nkind = "field"\nshape = "gaussian"\nsigma_mm = 20\ncenter_mm = [10, 10]\npeak_w_m2 = 5\n'


def watch(operator, for_s: float) -> tuple[float, float, float]:
    """Pictures painted a second, the longest wait of an input event in ms, and the window's share of a core."""
    from PyQt5.QtCore import QEvent, QObject
    from PyQt5.QtWidgets import QApplication

    from tests.app.operator import pause

    live, painted, waits_s, sent_s, is_done = operator.run.live, set(), [], [], threading.Event()

    class Spy(QObject):
        def eventFilter(self, target, event):
            if event.type() == QEvent.Paint:
                painted.add(live.pictures_drawn)
            elif event.type() == QEvent.User:
                waits_s.append(time.perf_counter() - sent_s[len(waits_s)])
            return False

    def poke() -> None:
        while not is_done.wait(0.047):
            sent_s.append(time.perf_counter())
            QApplication.postEvent(live.camera.viewport(), QEvent(QEvent.User))

    live.camera.viewport().installEventFilter(spy := Spy())
    (thread := threading.Thread(target=poke)).start()
    began_s, worked_s = time.perf_counter(), time.thread_time()
    pause(for_s)
    took_s, worked_s = time.perf_counter() - began_s, time.thread_time() - worked_s
    is_done.set()
    thread.join()
    pause(0.1)
    live.camera.viewport().removeEventFilter(spy)
    return (len(painted) - 3) / took_s, 1000 * max(waits_s), 100 * worked_s / took_s


def median_us(session) -> float:
    return 1000 * session.info["timing"]["latency_ms"]["median"]


def measure(folder: Path, port: str) -> None:
    from tests.app.operator import Operator

    video = write_video(folder / "larva.avi", (frame for frame, _ in simulated_frames(FRAMES, 30)), 30)
    light = f'[light.red]\ndriver = "firmata"\nport = "{port}"\npin = 9\ncalibration = {CALIBRATION}\n'
    rig, protocol, rounds = folder / "rig.toml", folder / "p.toml", []
    rig.write_text(
        f"[camera]\ndriver = 'video'\npath = '{video}'\nfps = {FPS}\npreload = true\nmm_per_px = 0.09\n{light}"
    )
    protocol.write_text(f'name = "bench"\nduration_s = {LONG_S}\n{FIELD}')
    for number in range(ROUNDS + 1):
        headless = closedloop.run(protocol, rig=rig, out=folder / "headless")
        with Operator(folder, (1920, 1080), protocol=protocol, rig=rig, page=2) as operator:
            operator.start()
            operator.wait_until(1)
            seen = watch(operator, 9) if number < ROUNDS else time.sleep(5)
            operator.wait_for_the_end()
        session = find_sessions([folder / "data"])[-1]
        rounds += [[median_us(headless), median_us(session), *seen, session.info["timing"]["skipped"]]] if seen else []
    headless_us, window_us, fps, _, _, _ = np.median(rounds, axis=0)
    report(f"median latency, {window_us:.0f} µs, over the headless {headless_us:.0f} µs", window_us / headless_us, 1.5)
    report("pictures drawn a second", fps, at_least=30)
    report("longest wait of an input event (ms)", max(row[3] for row in rounds), at_most=100)
    report(f"frames skipped, of {ROUNDS * FRAMES:,}", sum(row[5] for row in rounds))
    report("frames and rows lost in a run with a freeze of 5 s", FRAMES - len(session.tracks), at_most=0)
    rig.write_text(f"[camera]\ndriver = 'simulated'\nfps = {FPS}\n{light}")
    with Operator(folder, (1920, 1080), protocol=protocol, rig=rig, page=2) as operator:
        operator.start()
        for t_s in (65, LONG_S - 15):
            operator.wait_until(t_s)
            fps, _, share = watch(operator, 10)
            report(f"pictures a second after {t_s} s, at {share:.0f}% of a core", fps, at_least=30)


def main() -> None:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as screen, tempfile.TemporaryDirectory() as folder:
        os.environ.update(DISPLAY=f":{int(screen.stdout.readline())}", QT_QPA_PLATFORM="xcb")
        from PyQt5.QtWidgets import QApplication

        try:
            application = QApplication([])
            with FirmataBoard(pwm_bits=12) as board:
                measure(Path(folder), board.port)
            del application
        finally:
            screen.terminate()
