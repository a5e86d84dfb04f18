"""What is said about a session after it has run. Its own files stay as they are."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from closedloop.errors import InputError
from closedloop.files.text import read_text, replace_text

FILE = "annotations.json"


def read_annotations(folder: Path) -> dict[str, Any]:
    path = folder / FILE
    try:
        return {"excluded": "", "notes": []} | (json.loads(read_text(path)) if path.exists() else {})
    except (json.JSONDecodeError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Mend it, or delete it.") from error


def annotate(folder: Path, note: str, **changes: str) -> None:
    """Add a dated note."""
    annotations: dict[str, Any] = read_annotations(folder) | changes
    annotations["notes"].append({"when": datetime.now().astimezone().isoformat(timespec="seconds"), "text": note})
    try:
        replace_text(folder / FILE, json.dumps(annotations, indent=2, ensure_ascii=False))
    except OSError as error:
        raise InputError(f"{folder / FILE} cannot be written: {error.strerror}. It was to say: {note}") from error
