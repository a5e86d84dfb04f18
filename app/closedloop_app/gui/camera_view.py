"""A camera's image, with the arenas, the light, and the larvae and their trails drawn over it. It works in pixels."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import QRectF, pyqtSignal

from closedloop.loop.view import Glimpse
from closedloop.records import Floats, Quality, Rows
from closedloop.rig import Rig
from closedloop.stimulus.context import Geometry
from closedloop_app.gui import theme
from closedloop_app.gui.plots import Caption, curve, draw_paths

GREYS = theme.ramp(theme.TEXT, 0.8)
GREYS[-1] = pg.mkColor(theme.PINK).getRgb()[:3]
"""Saturated pixels stand out."""
GLOW = np.column_stack([np.tile(theme.ramp(theme.RED)[-1], (256, 1)), np.linspace(0, 130, 256)]).astype(np.uint8)
CLOSE_UP_LENGTHS = 1.8


def rim(geometry: Geometry) -> Any:
    """An arena's edge in millimetres, as x + 1j * y."""
    unit = 1j ** (np.arange(97) / 24) if geometry.round else np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])
    return (unit.real * geometry.size_mm[0] + 1j * unit.imag * geometry.size_mm[1]) / 2


class CameraView(pg.GraphicsView):  # type: ignore[misc]
    picked = pyqtSignal(int)
    """The animal nearest to a click."""

    def __init__(self, is_close_up: bool = False) -> None:
        super().__init__()
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, enableMouse=not is_close_up)
        self.setCentralItem(self.box)
        self.setMinimumSize(130, 130)
        self.box.disableAutoRange()
        self.box.addItem(image := pg.ImageItem(lut=GREYS, levels=(0, 255)))
        self._image, self._is_close_up, self._glows = image, is_close_up, dict[str, tuple[Any, Any]]()
        self._rims, self._trails = curve(self.box, theme.DIM), curve(self.box, theme.ORANGE)
        self._known, self._doubtful = curve(self.box, theme.GREEN, width=2), curve(self.box, theme.PINK, width=2)
        self._ring, self._bar = curve(self.box, theme.TEXT), curve(self.box, theme.TEXT, width=3)
        self._heads = pg.ScatterPlotItem(size=10 if is_close_up else 6, pen=None, brush=theme.YELLOW)
        self._bar_words = pg.TextItem(color=theme.TEXT, anchor=(0, 1))
        for item in (self._heads, self._bar_words):
            self.box.addItem(item)
        self.caption = Caption(self.box)
        self._rig: Rig | None = None
        self.glimpse: Glimpse | None = None
        self.shape: tuple[int, ...] = ()
        self.box.sigResized.connect(self._fit)
        self.scene().sigMouseClicked.connect(self._click)
        if not is_close_up:
            self.box.sigRangeChanged.connect(self._draw_image)
            self.setToolTip("Click a larva to follow it. The wheel zooms, and a double click shows all.")

    def set_rig(self, rig: Rig | None) -> None:
        self._rig, self.shape = rig if rig and rig.camera.mm_per_px else None, ()
        for item, _ in self._glows.values():
            self.box.removeItem(item)
        self._glows.clear()

    def clear(self, why: str) -> None:
        self.glimpse, self.shape = None, ()
        self.caption.set(why)
        for item in self.box.addedItems:
            item.hide()

    def to_px(self, arena: str, points_mm: Any) -> Any:
        assert self._rig
        columns, rows = self._rig.to_px(arena, points_mm.real, points_mm.imag, self.shape)
        return columns + 1j * rows

    def show_glimpse(self, glimpse: Glimpse, chosen: int | None = None) -> None:
        self.glimpse, bodies, shape = (
            glimpse,
            glimpse.bodies,
            tuple(np.multiply(glimpse.image.shape[:2], glimpse.step_px)),
        )
        if shape != self.shape:
            self._adopt(shape)
        own = bodies["midline_px"][bodies["animal"] == chosen]
        reach = CLOSE_UP_LENGTHS / 2 * self._rig.tracking.body_length_mm / self._rig.mm_per_px if self._rig else 40
        if self._is_close_up:
            self.caption.set("" if len(own) else "No larva in view")
            middle = own.mean() if len(own) else complex(-4 * reach, 0)
            self.box.setRange(QRectF(middle.real - reach, middle.imag - reach, 2 * reach, 2 * reach), padding=0)
        elif len(bodies) > 1:
            draw_paths(self._ring, own.mean(axis=1, keepdims=True) + reach * 1j ** (np.arange(25) / 6))
        self._ring.setVisible(len(bodies) > 1)
        self._draw_image()
        self._draw_bodies(bodies)

    def show_trails(self, trails: Iterable[tuple[str, Any]]) -> None:
        """Each is its arena, and its points in millimetres."""
        if self.shape:
            draw_paths(self._trails, [self.to_px(arena, points) for arena, points in trails])

    def show_light(self, arena: str, shares: Floats | None) -> None:
        """From 0 to 1 over the arena, with rows going up."""
        if not (self._rig and self.shape) or self._glows.get(arena, (None, None))[1] is shares:
            return
        if arena in self._glows:
            self.box.removeItem(self._glows.pop(arena)[0])
        if shares is not None:
            item = pg.ImageItem(GLOW[(np.nan_to_num(shares) * 255).astype(np.uint8)], levels=(0, 255))
            corner = complex(*self._rig.geometry(arena).size_mm) / 2 * len(shares) / (len(shares) - 1)
            first, last = self.to_px(arena, np.array([-corner, corner]))
            item.setRect(QRectF(first.real, first.imag, (last - first).real, (last - first).imag))
            item.setZValue(-1)
            self.box.addItem(item)
            self._glows[arena] = item, shares

    def _adopt(self, shape: tuple[int, ...]) -> None:
        self.shape, rig = shape, self._rig
        self.caption.set("")
        self._image.setZValue(-2)
        for item in self.box.addedItems:
            item.show()
        known = rig.arena_names if rig and (rig.arena or rig.camera.driver == "simulated") else []
        draw_paths(self._rims, [self.to_px(name, rim(rig.geometry(name))) for name in known if rig])
        draw_paths(self._trails, [])
        self._fit()

    def _fit(self) -> None:
        if self.shape and not self._is_close_up:
            self.box.setRange(QRectF(-0.5, -0.5, self.shape[1], self.shape[0]), padding=0)

    def _draw_image(self) -> None:
        """Only what is in view, and no more pixels than the screen has."""
        if self.glimpse is None:
            return
        (image, _, step), (across, down) = self.glimpse, np.array(self.box.viewRange())
        left, right, top, bottom = (np.r_[across, down] / step + [0, 2, 0, 2]).clip(0).astype(int)
        stride = max(int(np.ptp(across) / step / max(self.width() * self.devicePixelRatioF(), 1)), 1)
        part: Any = np.ascontiguousarray(image[top:bottom:stride, left:right:stride])
        self._image.setVisible(bool(part.size))
        if part.size:
            part = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY) if part.ndim == 3 else part
            if part.dtype != np.uint8:
                part = (part >> max(int(image[::8, ::8].max()).bit_length() - 8, 0)).clip(0, 255).astype(np.uint8)
            self._image.setImage(part, autoLevels=False)
            size = np.multiply(part.shape[::-1], stride * step)
            self._image.setRect(QRectF((left - stride / 2) * step, (top - stride / 2) * step, *size))
        self._draw_scale(across, down)

    def _draw_scale(self, across: Floats, down: Floats) -> None:
        mm_per_px, unit = (self._rig.mm_per_px, "mm") if self._rig else (1.0, "px")
        length = 10.0 ** math.floor(math.log10(np.ptp(across) * mm_per_px / 3))
        start = complex(across[0] + 0.03 * np.ptp(across), down[1] - 0.03 * np.ptp(down))
        draw_paths(self._bar, [np.array([start, start + length / mm_per_px])])
        self._bar_words.setText(f"{length:g} {unit}")
        self._bar_words.setPos(start.real, start.imag)

    def _draw_bodies(self, bodies: Rows) -> None:
        midlines, is_known = bodies["midline_px"], bodies["quality"] == Quality.OK
        sideways = 0.5j * bodies["widths_px"] * np.exp(1j * np.angle(np.gradient(midlines, axis=1)))
        outlines = np.c_[midlines + sideways, (midlines - sideways)[:, ::-1], (midlines + sideways)[:, :1]]
        draw_paths(self._known, outlines[is_known])
        draw_paths(self._doubtful, outlines[~is_known])
        heads = midlines[bodies["head_known"], 0]
        self._heads.setData(heads.real, heads.imag)

    def _click(self, event: Any) -> None:
        point = self.box.mapSceneToView(event.scenePos())
        if event.double():
            self._fit()
        elif self.glimpse and len(bodies := self.glimpse.bodies):
            distances = abs(bodies["midline_px"].mean(axis=1) - complex(point.x(), point.y()))
            self.picked.emit(int(bodies["animal"][distances.argmin()]))
