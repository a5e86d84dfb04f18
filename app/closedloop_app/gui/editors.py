"""The widget for one value of a form, chosen by its schema."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from PyQt5.QtWidgets import QWidget

from closedloop.files.mistakes import Schema
from closedloop.files.numbers import number_in
from closedloop_app.gui.controls import Choice, entry

UNITS = {
    "_w_m2_s": "W/m² per s", "_w_m2": "W/m²", "_lengths_s": "lengths/s", "_mm_s": "mm/s", "_mm": "mm", "_ms": "ms",
    "_s": "s", "_hz": "Hz", "_deg": "°", "_px": "px", "_c": "°C", "_nm": "nm",
}  # fmt: skip
WORDS = {True: "yes", False: "no"}


class Unclear(ValueError):
    pass


def title_of(key: str) -> str:
    """ "sigma_mm" is "Sigma (mm)"."""
    ending = next((ending for ending in UNITS if key.endswith(ending) and "_per_" not in key), "")
    words = key.removesuffix(ending).replace("_", " ")
    return (words if "_per_" in key else words.capitalize()) + (f" ({UNITS[ending]})" if ending else "")


def parsed(text: str, shape: Schema) -> Any:
    """What cannot be made out stays text, for the description to refuse with its own message."""
    kind = shape.get("type")
    if not (text := text.strip()) or kind == "string":
        return text or None
    if kind == "array" and shape.get("items", {}).get("type") == "string":
        return [name.strip() for name in text.split(",") if name.strip()]
    if kind == "array" and re.search(r"\d,\d", text):
        raise Unclear("Write decimals with a point, and put a space after each comma.")
    if kind != "array" and (number := number_in(text)) is not None:
        return number
    try:
        return tomllib.loads(f"value = [{text}]" if kind == "array" else f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        if kind is None:  # it takes anything, so nothing later would notice
            raise Unclear('Give a number, true, false, "text in quotes" or [a list].') from error
    return text


def written(value: Any, shape: Schema) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and shape.get("type") == "array":
        return ", ".join(item if isinstance(item, str) else json.dumps(item, default=str) for item in value)
    return str(value) if "type" in shape else json.dumps(value, default=str)


def editor(
    node: Schema, shape: Schema, value: Any, on_edit: Callable[[Any], None], found: dict[Any, str] | None = None
) -> QWidget:
    """`found` lists devices, though another may be typed."""
    tip, default = node.get("description", ""), node.get("default")
    if values := shape.get("enum") or list(WORDS) * (shape.get("type") == "boolean"):
        strays = [value] * (value is not None and value not in values)
        options = [(WORDS[item] if isinstance(item, bool) else str(item), item) for item in [*values, *strays]]
        choice = Choice(tip, [("", None)] * (default is None) + options, default if value is None else value)
        choice.activated.connect(lambda: on_edit(choice.currentData()))
        return choice
    line = entry(written(default, shape), tip)
    line.setText(written(value, shape))
    line.setCursorPosition(0)

    def take(text: str) -> None:
        try:
            on_edit(parsed(text, shape))
        except Unclear as unclear:
            on_edit(unclear)

    line.textEdited.connect(take)
    if found is None:
        return line
    devices = Choice(tip, [(words, name) for name, words in found.items()])
    devices.setLineEdit(line)
    devices.setInsertPolicy(Choice.NoInsert)
    devices.setCompleter(None)
    line.setText(written(value, shape))
    line.setPlaceholderText(written(default, shape) or ("Choose one" if found else "None is plugged in"))

    def pick(index: int) -> None:
        line.setText(written(devices.itemData(index), shape))
        on_edit(devices.itemData(index))

    devices.activated.connect(pick)
    return devices
