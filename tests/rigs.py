"""Rigs, recordings and processes that tests and benchmarks share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared"
CLIP = SHARED / "data" / "single-larva" / "larva.avi"
COMMAND = [sys.executable, "-m", "closedloop_app"]
SMALL_CAMERA = 'driver = "simulated"\nwidth_px = 400\nheight_px = 400'
CALIBRATION = [[0.0, 0.0], [0.5, 2.7], [1.0, 5.0]]


def firmata_light(port, pin=9):
    return {"driver": "firmata", "port": port, "pin": pin, "calibration": CALIBRATION}


def python_camera(folder):
    """The lines of a rig's camera that is the simulated larva, through pymmcore-plus."""
    devices = "#py pyDevice,Larva,tests.python_camera,LarvaCamera\nProperty,Core,Initialize,1\n"
    (folder / "larva.cfg").write_text(devices + "#py Property,Core,Camera,Larva\n")
    return f"driver = 'micro-manager'\nconfig = '{folder / 'larva.cfg'}'\nmm_per_px = 0.09"


def simulated_frames(count, fps, seed=1, **camera):
    """Frames of the simulated larva in the dark, each with its true midline."""
    from closedloop.rig import Rig, SimulatedCamera
    from closedloop.simulation.camera import WorldCamera
    from closedloop.simulation.world import World

    world = World(Rig(camera=SimulatedCamera(**camera)), seed)
    film = WorldCamera(world, seed)
    for number in range(count):
        world.advance(number / fps)
        yield film.draw(number), world.larvae["midline"][0].copy()


def write_video(path, frames, fps, codec="MJPG"):
    writer = None
    for frame in frames:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, frame.shape[1::-1], False)
        writer.write(frame)
    writer.release()
    return path


def wait_for(condition, patience_s=120):
    deadline_s = time.perf_counter() + patience_s
    while not condition():
        assert time.perf_counter() < deadline_s, "it never happened"
        time.sleep(0.002)


class LitRun:
    """`closedloop run` with a board's light on, and its three processes by name."""

    def __init__(self, folder, board, driver="firmata", camera=SMALL_CAMERA, more_cues="", more_rig="", env=None):
        (folder / "p.toml").write_text(
            'name = "lit"\nduration_s = 120\n[cue.a]\nkind = "white_noise"\nrate_hz = 20\n'
            f'distribution = "uniform"\nlow_w_m2 = 1\nhigh_w_m2 = 4\n{more_cues}'
        )
        (folder / "r.toml").write_text(
            f'[camera]\n{camera}\n[light.red]\ndriver = "{driver}"\nport = "{board.port}"\npin = 9\n'
            f"calibration = {CALIBRATION}\n{more_rig}"
        )
        self.process = subprocess.Popen(
            [*COMMAND, "run", "p.toml", "--rig", "r.toml"],
            cwd=folder,
            env=os.environ | (env or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        wait_for(lambda: len(board.changes()) > 25 or self.process.poll() is not None)
        caller = psutil.Process(self.process.pid)
        supervisor, loop = caller.children(recursive=True)
        self.family = {"caller": caller, "supervisor": supervisor, "loop": loop}
        (self.session_path,) = (folder / "data").iterdir()

    def wait_until_all_are_gone(self):
        self.process.wait(120)
        wait_for(lambda: not any(map(_is_alive, self.family.values())))


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
