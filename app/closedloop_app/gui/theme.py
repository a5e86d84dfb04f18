"""Dark and warm: larvae see blue, and so do eyes that have grown used to the dark."""

import numpy as np
import pyqtgraph as pg
from PyQt5.QtGui import QColor, QPalette
from PyQt5.QtWidgets import QApplication

BLACK, BACK, PANEL, EDGE, DIM, TEXT = "#0b0907", "#15110d", "#211a13", "#4a3a27", "#a88a5c", "#ecc98f"
RED, ORANGE, YELLOW, GREEN, PINK = "#D55E00", "#E69F00", "#F0E442", "#009E73", "#CC79A7"
"""Okabe and Ito's colour-blind-safe set, without its blues."""

SHEET = f"""
QToolTip {{ background: {PANEL}; color: {TEXT}; border: 1px solid {EDGE}; padding: 4px; }}
QGroupBox {{ border: 1px solid {EDGE}; border-radius: 5px; margin-top: 10px; padding-top: 4px; font-weight: bold; }}
QGroupBox::title {{ subcontrol-origin: margin; left: 8px; padding: 0 4px; color: {ORANGE}; }}
QPushButton {{ background: {PANEL}; border: 1px solid {EDGE}; border-radius: 4px; padding: 4px 10px; }}
QPushButton:hover, QPushButton:focus, QPushButton:checked {{ border-color: {ORANGE}; }}
QPushButton[role=main], QPushButton[role=danger] {{ font-size: 16px; font-weight: bold; padding: 8px 14px; }}
QPushButton[role=main]:enabled {{ background: {ORANGE}; color: {BLACK}; }}
QPushButton[role=danger] {{ background: #a32700; color: #ffe2b0; border-color: {RED}; padding: 9px 34px; }}
QLineEdit {{ border: 1px solid {EDGE}; border-radius: 3px; padding: 2px; }}
QLineEdit:focus {{ border-color: {ORANGE}; }}
QCheckBox::indicator {{ width: 14px; height: 14px; border: 2px solid {DIM}; border-radius: 3px; }}
QCheckBox::indicator:checked {{ background: {GREEN}; }}
QTabBar {{ font-size: 16px; }}
QTabBar::tab {{ padding: 9px 22px; color: {DIM}; border-bottom: 3px solid {BACK}; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ORANGE}; }}
QTreeView::item {{ padding: 2px 8px 2px 0; }}
QProgressBar {{ border: 1px solid {EDGE}; border-radius: 3px; text-align: center; background: {BLACK}; }}
QProgressBar::chunk {{ background: #6b4a00; }}
QLabel[role=dim] {{ color: {DIM}; }}
QLabel[role=wrong] {{ color: #ff8a50; }}
QLabel[role=big] {{ font-size: 18px; font-weight: bold; }}
QLabel[role=badge] {{ color: {BLACK}; background: {ORANGE}; font-weight: bold; padding: 4px 10px; border-radius: 4px; }}
QFrame[role=news], QFrame[role=trouble] {{ background: {PANEL}; border: 1px solid {EDGE}; border-radius: 4px; }}
QFrame[role=trouble] {{ background: #3a1505; border-color: {RED}; }}
"""


def ramp(colour: str, gamma: float = 1.0) -> np.ndarray:
    """From black to the colour, in 256 steps."""
    return np.outer(np.linspace(0, 1, 256) ** gamma, pg.mkColor(colour).getRgb()[:3]).astype(np.uint8)


def apply() -> None:
    application, palette = QApplication.instance(), QPalette(QColor(PANEL), QColor(BACK))
    assert isinstance(application, QApplication)
    inks = (QPalette.WindowText, QPalette.Text, QPalette.ButtonText, QPalette.HighlightedText, QPalette.Link)
    others = {QPalette.Base: BLACK, QPalette.AlternateBase: BACK, QPalette.Highlight: "#6b4a00"}
    for role, colour in (dict.fromkeys(inks, TEXT) | others | {QPalette.PlaceholderText: "#806a48"}).items():
        palette.setColor(role, QColor(colour))
    for role in inks:
        palette.setColor(QPalette.Disabled, role, QColor("#77623f"))
    font = application.font()
    font.setPixelSize(13)
    application.setFont(font)
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(SHEET)
    pg.setConfigOptions(background=BLACK, foreground=DIM, imageAxisOrder="row-major")
