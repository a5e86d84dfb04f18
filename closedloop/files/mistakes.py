"""Turn a failed validation into sentences that name the file, the line, the key and the mend."""

import re
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from closedloop.description import NAME_PATTERN, Mistake, suggestion
from closedloop.errors import InputError

Key = tuple[str | int, ...]
Schema = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], data: dict[str, Any], path: Path | None = None, text: str = "") -> Model:
    """Validate `data`, which was read from `text` in the file at `path` if there is one."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError("\n".join(at(path, text, *mistake) for mistake in mistakes_in(model, error))) from None


def mistakes_in(model: type[BaseModel], error: ValidationError) -> list[tuple[Key, str]]:
    """Each key that is wrong, with a sentence."""
    problems = sorted(error.errors(), key=lambda problem: problem["type"] == "missing")
    return list(dict.fromkeys(_describe(problem, schema_of(model)) for problem in problems))


@cache
def schema_of(model: Any) -> Schema:
    return dict(model.model_json_schema())


def at(path: Path | None, text: str, key: Key, message: str) -> str:
    """`message`, with the place of `key` in the file."""
    line = _line_of(key, text)
    place = f"{path}, line {line}" if line else str(path or "")
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
    return ": ".join(filter(None, [place, name, message if message.endswith((".", "?")) else message + "."]))


def _describe(problem: ErrorDetails, schema: Schema) -> tuple[Key, str]:
    key, siblings = _follow(problem["loc"], schema)
    details = problem.get("ctx", {})
    tag = str(details.get("discriminator", "")).strip("'")
    match problem["type"]:
        case "extra_forbidden":
            return key, f"there is no such key. {suggestion(key[-1], siblings)}"
        case "missing":
            return key, "this is missing"
        case "union_tag_not_found":
            return (*key, tag), "this is missing"
        case "union_tag_invalid":
            choices = re.findall(r"'(.*?)'", details["expected_tags"])
            return (*key, tag), f'there is no {tag} "{details["tag"]}". {suggestion(details["tag"], choices)}'
        case "literal_error":
            choices = re.findall(r"'(.*?)'", details["expected"])
            return key, f"{problem['input']!r} is not known. {suggestion(problem['input'], choices)}"
        case "string_pattern_mismatch" if details["pattern"] == NAME_PATTERN:
            return (
                key,
                "a name has up to 64 letters, digits, spaces and _ . + -, and starts with a letter or digit",
            )
        case "value_error":
            cause = details["error"]
            return (*key, *cause.key) if isinstance(cause, Mistake) else key, str(cause)
    return (
        key,
        f"{problem['msg'].replace('Input', 'it', 1).replace('tuple', 'list')}, and is {problem['input']!r}",
    )


def _follow(location: Key, schema: Schema) -> tuple[Key, list[str]]:
    """The key as it is written in the file, without the tags that pydantic puts in, and the keys allowed beside it."""
    node: Any = schema
    key: list[str | int] = []
    siblings: list[str] = []
    for part in location:
        node = resolve(node, schema)
        if "discriminator" in node:
            node = node["discriminator"]["mapping"].get(part, {})
        elif part != "[key]":
            key.append(part)
            siblings = list(node.get("properties", ()))
            entries = [
                *node.get("patternProperties", {}).values(),
                node.get("additionalProperties"),
                node.get("items"),
            ]
            node = node.get("properties", {}).get(part) or next(filter(None, entries), {})
    return tuple(key), siblings


def resolve(node: Any, schema: Schema) -> Any:
    """What a node of the schema stands for, behind references and "or nothing"."""
    while isinstance(node, str) or "$ref" in node or "anyOf" in node:
        if isinstance(node, str):
            node = schema["$defs"][node.rsplit("/", 1)[1]]
        else:
            node = node.get("$ref") or node["anyOf"][0]
    return node


def _line_of(key: Key, text: str) -> int | None:
    """The line that sets `key`, or else the one that comes closest to it."""
    table: Key = ()
    best, best_depth = None, 0
    for number, line in enumerate(text.splitlines(), 1):
        found = re.match(r"\s*(?:\[([^\[\]]+)\]\s*(?:#|$)|([^=#\[]+)=)", line)
        if not found:
            continue
        parts = tuple(part.strip(" \t\"'") for part in (found[1] or found[2]).split("."))
        table = parts if found[1] else table
        written = table if found[1] else table + parts
        if str(written).lower() == str(key[: len(written)]).lower() and len(written) > best_depth:
            best, best_depth = number, len(written)
    return best
