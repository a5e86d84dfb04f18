"""A form made from a description's schema, so that a new cue or device needs no code here."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QFormLayout, QLabel, QLineEdit, QScrollArea, QWidget

from closedloop.files.mistakes import Key, Schema, resolve
from closedloop_app.gui.controls import Choice, box, button, choose_file, column, entry, label, row, scrolling, tipped
from closedloop_app.gui.document import Document
from closedloop_app.gui.editors import Unclear, editor, title_of, written
from closedloop_app.gui.notice import in_words
from closedloop_devices.cameras.opencv import find_cameras
from closedloop_devices.ports import find_ports

FINDERS: dict[str, Callable[[], dict[Any, str]]] = {"index": find_cameras}
FINDERS |= dict.fromkeys(["port", "left_port", "right_port"], find_ports)
FIRST = {"kind": "field", "shape": "gaussian"}
HIDDEN = {("calibrated",)}
BLANKS = {"array": [], "string": "", "integer": 1, "number": 0}


class Form(QScrollArea):
    def __init__(self, document: Document[Any]) -> None:
        super().__init__()
        self._document = document
        self.editors: dict[Key, QWidget] = {}
        self.complaints: dict[Key, QLabel] = {}
        self.setMinimumWidth(330)
        document.replaced.connect(self.rebuild)
        document.changed.connect(self.show_mistakes)
        self.rebuild()

    def rebuild(self) -> None:
        draft, bar, content, layout = self._document.draft, self.verticalScrollBar(), QWidget(), _rows()
        assert bar
        self.editors, self.complaints, place = {}, {}, bar.value()
        if draft:
            self._draft, self._schema = draft, draft.schema
            self._fill(layout, (), self._schema)
        content.setLayout(outer := column(layout, None))
        outer.setContentsMargins(0, 0, 6, 0)
        if old := self.takeWidget():
            old.deleteLater()  # it may be one of its own buttons that asked for this
        scrolling(content, self)
        self.show_mistakes()
        QTimer.singleShot(0, partial(bar.setValue, place))

    def show_mistakes(self, more: Iterable[tuple[Key, str]] = ()) -> None:
        """Each goes beside its key, or else beside the nearest table that holds it."""
        words: dict[Key, list[str]] = {key: [] for key in self.complaints}
        for key, message in [*self._draft.mistakes, *more] if self._document.draft else []:
            depth = next(depth for depth in range(len(key), -1, -1) if key[:depth] in words)
            words[key[:depth]].append(in_words(message[0].upper() + message[1:]).rstrip(".?") + ".?"["?" in message])
        for key, complaint in self.complaints.items():
            complaint.setText("\n".join(dict.fromkeys(words[key])))
            complaint.setVisible(bool(words[key]))

    def show_value(self, key: Key) -> None:
        """Of a point that was dragged."""
        if isinstance(line := self.editors.get(key), QLineEdit):
            line.setText(written(self._draft.get(key), {"type": "array"}))

    def _complaint(self, key: Key) -> QLabel:
        return self.complaints.setdefault(key, label(role="wrong", wraps=True))

    def _fill(self, layout: QFormLayout, key: Key, shape: Schema) -> None:
        """The keys of one table: which kind it is, what it must have, and then the rest."""
        layout.addRow(self._complaint(key))
        tags, given = [], self._draft.get(key) if isinstance(self._draft.get(key), dict) else {}
        while "discriminator" in shape:
            tag, kinds = shape["discriminator"]["propertyName"], shape["discriminator"]["mapping"]
            tags.append(tag)
            chosen = given.get(tag) if str(given.get(tag)) in kinds else None
            shape = resolve(kinds[chosen], self._schema) if chosen else {}
            options = [("", None)] * (not chosen) + [(name.replace("_", " "), name) for name in kinds]
            self.editors[*key, tag] = choice = Choice(shape.get("description", ""), options, chosen)
            choice.activated.connect(partial(self._change_kind, key, tag, kinds, choice))
            layout.addRow(title_of(tag), choice)
        keys = shape.get("properties", {})
        keys = keys | {name: {} for name in given if keys and name not in keys}  # so that a slip can be removed
        for name in sorted(keys, key=lambda name: bool(key) and name not in shape.get("required", ())):
            if name not in tags and (*key, name) not in HIDDEN:
                self._add(layout, (*key, name), keys[name], title_of(name))

    def _add(self, layout: QFormLayout, key: Key, node: Schema, title: str, is_entry: bool = False) -> None:
        shape, value = resolve(node, self._schema), self._draft.get(key)
        remove = button("Remove", f"Remove {title}.", lambda: self._document.edit({key: None}))
        is_optional = is_entry or "anyOf" in node
        if "discriminator" in shape or "properties" in shape:
            if value is None and is_optional:
                tip = node.get("description") or shape.get("description", "")
                add = button(f"Add {title.lower()}", tip, lambda: self._document.edit({key: self._blank(shape)}))
                layout.addRow(row(add, None))
                return
            self._fill(inner := _rows(), key, shape)
            if is_optional:
                inner.addRow(row(None, remove))
            layout.addRow(tipped(box(title, inner), node.get("description", "")))
        elif shape.get("type") == "object":
            self._fill_entries(inner := _rows(), key, shape)
            layout.addRow(tipped(box(title, inner), node.get("description", "")))
        else:
            layout.addRow(
                label(title), column(self._line(key, node, shape, remove if is_entry else None), self._complaint(key))
            )

    def _line(self, key: Key, node: Schema, shape: Schema, remove: QWidget | None) -> Any:
        def on_edit(value: Any) -> None:
            if isinstance(value, Unclear):
                return self._document.object_to(key, str(value))
            return self._document.edit({key: self._blank(shape) if remove and value is None else value}, by_form=True)

        def browse() -> None:
            if path := choose_file(self, "Choose a file", self._draft.path.parent, "All files (*)"):
                self._document.edit({key: (path.parent if path.name == "session.json" else path).as_posix()})

        finder = None if remove else FINDERS.get(str(key[-1]))
        self.editors[key] = editor(node, shape, self._draft.get(key), on_edit, finder() if finder else None)
        beside = button("…", "Choose the file.", browse) if shape.get("format") == "path" else remove
        return row((self.editors[key], 1), *filter(None, [beside]))

    def _fill_entries(self, layout: QFormLayout, key: Key, shape: Schema) -> None:
        """A table whose keys are the user's own names."""
        (node,) = shape.get("patternProperties", {}).values() or [shape["additionalProperties"]]
        entries = self._draft.get(key) if isinstance(self._draft.get(key), dict) else {}
        layout.addRow(self._complaint(key))
        for name in entries:
            self._add(layout, (*key, name), node, name, is_entry=True)
        known = ", ".join(shape.get("propertyNames", {}).get("enum", []))
        self.editors[*key, "+"] = new = entry("A new name", f"The name of one to add. {known}")

        def add() -> None:
            if (name := new.text().strip()) and name not in entries:
                self._document.edit({(*key, name): self._blank(resolve(node, self._schema))})

        new.returnPressed.connect(add)
        layout.addRow(row((new, 1), button("Add", "Add one of this name.", add)))

    def _blank(self, shape: Schema) -> Any:
        if "discriminator" not in shape:
            return BLANKS.get(shape.get("type", "string"), {})
        tag, kinds = shape["discriminator"]["propertyName"], shape["discriminator"]["mapping"]
        kind = FIRST[tag] if FIRST.get(tag) in kinds else next(iter(kinds))
        return {tag: kind} | self._blank(resolve(kinds[kind], self._schema))

    def _change_kind(self, key: Key, tag: str, kinds: dict[str, Any], choice: Choice, index: int) -> None:
        """A cue keeps the keys that its new kind has. A device keeps none: what was measured was of the old one."""
        old, kind = self._draft.get(key), choice.itemData(index)
        if kind in (None, self._draft.get((*key, tag))):
            return
        shape = resolve(kinds[kind], self._schema)
        kept = {} if tag == "driver" else shape.get("properties", {})
        changes: dict[Key, Any] = {(*key, name): None for name in old or () if name not in kept and name != tag}
        self._document.edit(
            changes | {(*key, name): value for name, value in ({tag: kind} | self._blank(shape)).items()}
        )


def _rows() -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setVerticalSpacing(4)
    return layout
