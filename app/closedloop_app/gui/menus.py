"""The menu bar."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QAction, QMenu

from closedloop_app.gui.controls import action, launch

if TYPE_CHECKING:
    from closedloop_app.gui.window import Window

KEYS = (
    "Ctrl+1 to 4: the pages. F12: light off. On Run: Enter confirms, Space starts, N adds a note, S swaps head and "
    "tail, and X stops. On Review: Space plays, and comma and full stop go from turn to turn."
)


def fill_menus(window: "Window") -> list[QAction]:
    """Gives the actions that a run locks."""
    bar, desk, design, item = window.menuBar(), window.desk, window.design_page, partial(action, window)
    assert bar
    file, run, view, guide = (QMenu(title, window) for title in ("&File", "&Run", "&View", "&Help"))
    blind: QAction = item("&Blind mode", "Ctrl+B", lambda: desk.set_blind(blind.isChecked()))
    blind.setCheckable(True)
    blind.setChecked(desk.is_blind)
    groups = [
        [
            item("&Open protocol…", QKeySequence.Open, design.browse),
            _recent(window, "protocol"),
            item("&Save protocol", QKeySequence.Save, design.save),
            item("Save protocol &as…", "Ctrl+Shift+S", partial(design.save, as_new=True)),
            item("Re&vert protocol", "", design.revert),
        ],
        [
            item("&New rig…", QKeySequence.New, window.setup_page.make_rig),
            item("Open &rig…", "Ctrl+Shift+O", window.setup_page.open_rig),
            _recent(window, "rig"),
            item("Use the si&mulated rig", "", partial(desk.open, "rig", "")),
        ],
        [item("&Data folder…", "Ctrl+D", window.review_page.choose_folder)],
    ]
    for group in groups:
        file.addActions(group)
        file.addSeparator()
    file.addActions(
        [item("Show the data &folder", "", lambda: launch(desk.folder)), item("&Quit", "Ctrl+Q", window.close)]
    )
    light_off = item("&Light off", "F12", window.light_off)
    light_off.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
    run.addActions([*window.run_page.keys.values(), light_off, blind])
    for index in range(window.tabs.count()):
        view.addAction(
            item(window.tabs.tabText(index), f"Ctrl+{index + 1}", partial(window.tabs.setCurrentIndex, index))
        )
    view.addAction(
        item("&Full screen", "F11", lambda: window.showNormal() if window.isFullScreen() else window.showFullScreen())
    )
    about = f"closedloop {version('closedloop')}: closed-loop optogenetics for Drosophila larvae."
    guide.addActions(
        [item("&Keys", "F1", partial(desk.notice.say, KEYS)), item("&About", "", partial(desk.notice.say, about))]
    )
    for menu in (file, run, view, guide):
        bar.addMenu(menu)
    return [blind, *(entry for group in groups for entry in group)]


def _recent(window: "Window", kind: str) -> QAction:
    menu = QMenu(f"Recent {kind}s", window)
    open_file = window.design_page.open if kind == "protocol" else partial(window.desk.open, "rig")

    def fill() -> None:
        menu.clear()
        menu.addActions(
            [action(menu, path.replace("&", "&&"), "", partial(open_file, path)) for path in window.desk.recent(kind)]
        )

    menu.aboutToShow.connect(fill)
    opener = menu.menuAction()
    assert opener
    return opener
