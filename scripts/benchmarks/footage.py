"""Frames with known truth: the real outlines in `shared/data/crawls`, drawn in several styles."""

import functools
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
CRAWL_FPS = 16
SUPERSAMPLE = 8


class Style(NamedTuple):
    floor: float = 20
    body: float = 140
    noise: float = 3
    blur_px: float = 0.6
    slope: float = 0
    """How much brighter one side of the image is than the other, as a share."""

    cluttered: bool = False
    """A dish with a saturated rim, lettering, bubbles, scratches and dust."""

    @property
    def polarity(self) -> str:
        return "bright" if self.body > self.floor else "dark"


STYLES = {
    "dark field": Style(),
    "back light": Style(floor=200, body=70, noise=4, blur_px=0.8, slope=0.3),
    "dim and noisy": Style(floor=30, body=80, noise=5, blur_px=0.5, slope=0.2),
    "cluttered": Style(slope=0.3, cluttered=True),
}


@functools.cache
def crawls() -> list[tuple[NDArray, NDArray]]:
    """Each stretch's outlines and midlines, in millimetres about the middle of its path."""
    with np.load(DATA / "crawls" / "crawls.npz") as file:
        outlines, midlines, stretch = file["contour_mm"], file["midline_mm"], file["stretch"]
    found = []
    for index in np.unique(stretch):
        outline, midline = outlines[stretch == index].astype(float), midlines[stretch == index].astype(float)
        middle = (outline.min(axis=(0, 1)) + outline.max(axis=(0, 1))) / 2
        found.append((outline - middle, midline - middle))
    return found


def clip() -> list[NDArray]:
    capture = cv2.VideoCapture(str(DATA / "single-larva" / "larva.avi"))
    return [capture.read()[1][..., 0].copy() for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))]


@functools.cache
def six_chambers() -> list[NDArray]:
    return [cv2.imread(str(path)) for path in sorted((DATA / "six-chambers" / "frames").iterdir())]


def crowd(count: int, frames: int, spread_mm: float, seed: int, meet_at: float = 0.5) -> tuple[NDArray, NDArray]:
    """Outlines and midlines by frame and larva. They are within `spread_mm` of the centre `meet_at` the way through.

    Each follows its own real path, so they cross where real ones would give way.
    """
    random, long_enough = np.random.default_rng(seed), [crawl for crawl in crawls() if len(crawl[0]) >= frames]
    larvae = []
    for index in np.resize(random.permutation(len(long_enough)), count):
        first, turn = random.integers(len(long_enough[index][0]) - frames + 1), np.exp(2j * np.pi * random.random())
        outline, midline = (part[first : first + frames] @ [1, 1j] * turn for part in long_enough[index])
        place = spread_mm * random.random() ** 0.5 * np.exp(2j * np.pi * random.random())
        shift = place - midline[int(meet_at * (frames - 1))].mean()
        larvae.append([np.stack([(part + shift).real, (part + shift).imag], -1) for part in (outline, midline)])
    outlines, midlines = zip(*larvae, strict=True)
    return np.stack(outlines, 1), np.stack(midlines, 1)


class Studio:
    """Draws outlines on an empty, noisy dish."""

    def __init__(self, side_px: tuple[int, int], px_per_mm: float, style: Style, seed: int = 0) -> None:
        self.px_per_mm, self.style = px_per_mm, style
        width, height = side_px
        self.center = np.array([width - 1, height - 1]) / 2
        self.random = np.random.default_rng(seed)
        self.light = np.tile(1 + style.slope * np.linspace(-0.5, 0.5, width, dtype=np.float32), (height, 1))
        self.dish = np.full((height, width), style.floor, np.float32)
        self.noise = self.random.standard_normal((height + 32, width + 32), np.float32) * style.noise
        self.empty: list[NDArray] = []
        if style.cluttered:
            self._clutter()

    def _clutter(self) -> None:
        marks, mm, random = np.zeros(self.dish.shape, np.uint8), self.px_per_mm, self.random
        radius = min(marks.shape) / 2 - 1.5 * mm

        def somewhere() -> list[int]:
            return (self.center + random.uniform(-0.9, 0.9, 2) * radius).astype(int).tolist()

        for _ in range(int(marks.size / mm**2 / 30)):
            cv2.circle(marks, somewhere(), round(random.uniform(0, 0.2) * mm), int(random.uniform(30, 160)), -1)
        for _ in range(5):
            start = somewhere()
            end = (start + random.normal(0, 7 * mm, 2)).astype(int).tolist()
            cv2.line(marks, start, end, int(random.uniform(40, 140)), max(round(0.15 * mm), 1), cv2.LINE_AA)
            cv2.circle(marks, somewhere(), round(random.uniform(0.4, 1.2) * mm), 130, max(round(0.15 * mm), 1))
        for text in ("Or42a", "L3 17 C"):
            cv2.putText(marks, text, somewhere(), cv2.FONT_HERSHEY_SIMPLEX, 0.15 * mm, 110, round(0.35 * mm))
        cv2.circle(marks, self.center.astype(int).tolist(), round(radius), 255, round(1.2 * mm), cv2.LINE_AA)
        self.dish += np.sign(self.style.body - self.style.floor) * cv2.GaussianBlur(marks, (0, 0), self.style.blur_px)

    def draw(self, outlines_mm: list[NDArray]) -> NDArray:
        height, width = self.dish.shape
        bank = self.random.integers(8)
        if not self.empty:
            self.empty = [self._expose(self.dish, np.s_[:, :]) for _ in range(8)]
        frame = self.empty[bank].copy()
        shapes = [outline * [self.px_per_mm, -self.px_per_mm] + self.center for outline in outlines_mm]
        for shape in shapes:
            left, top = np.maximum(shape.min(axis=0).astype(int) - 5, 0)
            right, bottom = np.minimum(shape.max(axis=0).astype(int) + 6, [width, height])
            if right > left and bottom > top:
                box = np.s_[top:bottom, left:right]
                cover = self._cover([other - [left, top] for other in shapes], right - left, bottom - top)
                frame[box] = self._expose(self.dish[box] * (1 - cover) + self.style.body * cover, box)
        return frame

    def _cover(self, shapes: list[NDArray], width: int, height: int) -> NDArray:
        fine = np.zeros((height * SUPERSAMPLE, width * SUPERSAMPLE), np.uint8)
        for shape in shapes:
            if (shape.max(axis=0) > -1).all() and (shape.min(axis=0) < [width, height]).all():
                corners = (((shape + 0.5) * SUPERSAMPLE - 0.5) * 16).round().astype(np.int32)
                cv2.fillPoly(fine, [corners], 255, shift=4)
        cover = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        return cv2.GaussianBlur(cover, (0, 0), self.style.blur_px)

    def _expose(self, scene: NDArray, box: tuple[slice, slice]) -> NDArray:
        down, across = self.random.integers(32, size=2)
        noise = self.noise[down:, across:][: scene.shape[0], : scene.shape[1]]
        return np.clip(scene * self.light[box] + noise + 0.5, 0, 255).astype(np.uint8)
