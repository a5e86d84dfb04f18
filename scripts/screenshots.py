"""Draw the README's picture of the window: `uv run python -m scripts.screenshots`.

With a folder, it also draws every page there, at two sizes of screen, with one larva and with ten.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PyQt5.QtWidgets import QApplication

import closedloop
from closedloop.rig.editing import new_rig
from tests.app.operator import Operator, pause

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "window.png"
SIZES = [(1366, 768), (1920, 1080)]


def shoot(operator: Operator, folder: Path | None, name: str) -> None:
    for width, height in reversed(SIZES) if folder else []:
        operator.window.resize(width, height)
        pause(0.8)
        operator.window.grab().save(str(folder / f"{name}-{width}.png"))


def day(protocol: str, run_s: float, folder: Path | None, name: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for seed in range(6 if name == "one" else 1):
            closedloop.run(protocol, seed=seed, fast=True, video="crops" if folder else None)
        with Operator(Path(), protocol=protocol, video="crops") as operator:
            if folder:
                operator.wait(lambda: operator.setup.camera.glimpse)
                shoot(operator, folder, f"{name}-setup-simulated")
                rig = new_rig(Path("bench.toml"))
                rig.write_text(f"{rig.read_text()}\n[tracking]\nanimals = {1 if name == 'one' else 10}\n")
                operator.desk.open("rig", rig)
                pause(0.2)
                operator.click(operator.setup.add_arena)
                operator.click(operator.setup.steps.check)
                operator.wait(lambda: operator.news)
                pause(2)
                shoot(operator, folder, f"{name}-setup")
                operator.desk.open("rig", "")
                operator.desk.notice.hide()
                operator.go_to("design")
                operator.click(operator.design.try_button)
                operator.wait(lambda: operator.design.trial)
                shoot(operator, folder, f"{name}-design")
            operator.go_to("run")
            operator.wait_until_armed()
            if name == "ten":
                operator.choose(operator.run.launch.condition, "combined_noise")
                operator.wait_until_armed()
            shoot(operator, folder, f"{name}-ready")
            operator.start()
            operator.wait_until(run_s)
            if name == "one":
                operator.window.grab().save(str(PICTURE))
            shoot(operator, folder, f"{name}-run")
            operator.press("x")
            operator.wait_for_the_end()
            operator.go_to("review")
            operator.wait(lambda: operator.review.player.recording)
            operator.review.player.slider.setValue(600)
            shoot(operator, folder, f"{name}-review")
        os.chdir(PICTURE.parent)


if __name__ == "__main__":
    application, gallery = QApplication([]), Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    day("gaussian-gradient", 45, gallery, "one")
    if gallery:
        day("thesis-37-light-heat", 30, gallery, "ten")
