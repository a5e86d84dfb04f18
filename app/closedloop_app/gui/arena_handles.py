"""What is dragged over the camera's image: the arenas, and two marks for the scale."""

from functools import partial
from typing import Any

import pyqtgraph as pg

from closedloop.description import Point
from closedloop.rig import Rig
from closedloop_app.gui import theme
from closedloop_app.gui.camera_view import CameraView
from closedloop_app.gui.document import Document


class ArenaHandles:
    def __init__(self, view: CameraView, document: Document[Any]) -> None:
        self._view, self._document = view, document
        self.arenas: dict[str, Any] = {}
        self.marks: list[Any] = []

    def show_rig(self, rig: Rig | None) -> None:
        for shape in self.arenas.values():
            self._view.box.removeItem(shape)
        self.arenas = {}
        for name, arena in rig.arena.items() if rig and rig.camera.mm_per_px else ():
            assert rig
            size = pg.Point(rig.geometry(name).size_mm) / rig.mm_per_px
            kind = pg.RectROI if arena.size_mm else pg.CircleROI
            pens = {
                "pen": pg.mkPen(theme.ORANGE),
                "hoverPen": pg.mkPen(theme.YELLOW),
                "handlePen": pg.mkPen(theme.YELLOW),
            }
            self.arenas[name] = shape = kind(pg.Point(arena.center_px) - size / 2, size, rotatable=False, **pens)
            words = pg.TextItem(name, theme.ORANGE)
            words.setParentItem(shape)
            shape.sigRegionChangeFinished.connect(partial(self._move, name, rig.mm_per_px, arena.size_mm is None))
            self._view.box.addItem(shape)

    def _move(self, name: str, mm_per_px: float, is_round: bool, shape: Any) -> None:
        middle, size_mm = shape.pos() + shape.size() / 2, [round(side * mm_per_px, 1) for side in shape.size()]
        size = {("arena", name, "diameter_mm"): size_mm[0]} if is_round else {("arena", name, "size_mm"): size_mm}
        self._document.edit({("arena", name, "center_px"): [round(middle.x(), 1), round(middle.y(), 1)], **size})

    def add_arena(self) -> None:
        rig, (rows, columns) = self._document.checked(), self._view.shape or (1000, 1000)
        assert rig
        name = next(name for number in range(1, 999) if (name := f"dish-{number}") not in rig.arena)
        arena = {"center_px": [columns / 2, rows / 2], "diameter_mm": round(0.4 * min(rows, columns) * rig.mm_per_px)}
        if not rig.arena:
            return self._document.edit({("arena", name): arena})
        wired = {("arena", other, "channels"): rig.wiring(other) for other in rig.arena}  # each keeps its own lights
        return self._document.edit({**wired, ("arena", name): arena | {"channels": {}}})

    def show_marks(self, are_shown: bool) -> None:
        for mark in self.marks:
            self._view.box.removeItem(mark)
        rows, columns = self._view.shape or (1000, 1000)
        pens = {"pen": theme.YELLOW, "brush": None, "hoverPen": theme.GREEN}
        self.marks = [pg.TargetItem((columns * share, rows / 2), 18, **pens) for share in (0.3, 0.7) if are_shown]
        for mark in self.marks:
            self._view.box.addItem(mark)

    def marks_px(self) -> list[Point]:
        return [(mark.pos().x(), mark.pos().y()) for mark in self.marks] or [(0, 0), (0, 0)]
