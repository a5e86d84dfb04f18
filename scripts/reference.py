"""Write docs/reference.md from the schemas of protocols and rigs: `uv run python -m scripts.reference`."""

import json
from pathlib import Path

from closedloop import Protocol, Rig

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
HEAD = """# Reference

Every key of protocol and rig files. `scripts/reference.py` writes this page from the schema.
"""
TAGS = ("kind", "shape", "driver")
WORDS = {"string": "text", "integer": "whole number", "boolean": "true or false"}


def kind_of(node: dict) -> str:
    if "$ref" in node:
        return node["$ref"].rsplit("/", 1)[1].rsplit("__", 1)[-1]
    if "discriminator" in node:
        return f"a table, by its `{node['discriminator']['propertyName']}`"
    if "anyOf" in node:
        return " or ".join(kind_of(choice) for choice in node["anyOf"] if choice.get("type") != "null")
    if "enum" in node:
        return ", ".join(f"`{choice}`" for choice in node["enum"])
    if "prefixItems" in node:
        return f"[{', '.join(map(kind_of, node['prefixItems']))}]"
    if node.get("type") == "array":
        return f"list of {kind_of(node['items'])}"
    if node.get("type") == "object":
        (entry,) = node.get("patternProperties", {}).values() or [node.get("additionalProperties")]
        return f"by name: {kind_of(entry) if isinstance(entry, dict) else 'anything'}"
    return "path" if node.get("format") == "path" else WORDS.get(node["type"], node["type"]) if node else "anything"


def row(key: str, node: dict, required: bool) -> str:
    default = node.get("default")
    shown = (
        "required" if required else "" if default is None or isinstance(default, dict) else f"`{json.dumps(default)}`"
    )
    return f"| `{key}` | {kind_of(node)} | {shown} | {' '.join(node.get('description', '').split())} |"


def table(rows: list[str]) -> list[str]:
    return ["| Key | Value | Default | Meaning |", "| --- | --- | --- | --- |", *rows, ""] if rows else []


def section(model: dict, shared: set[str]) -> list[str]:
    """Keys that a whole family has are named, and described with its first member."""
    keys = model["properties"]
    tags = ", ".join(f'`{tag} = "{keys[tag]["const"]}"`' for tag in TAGS if "const" in keys.get(tag, {}))
    rows, known = [], []
    for key, node in keys.items():
        text = row(key, node, key in model.get("required", ()))
        if key not in TAGS:
            if text in shared:
                known.append(f"`{key}`")
            else:
                rows.append(text)
                shared.add(text)
    lines = [f"### {model['title']}" + f": {tags}" * bool(tags), "", model.get("description", ""), "", *table(rows)]
    return lines + [f"Also, as above: {', '.join(known)}.", ""] * bool(known)


def page() -> str:
    lines, seen, shared = [HEAD], set(), set()
    for title, root in [("Protocols", Protocol), ("Rigs", Rig)]:
        schema = root.model_json_schema()
        lines += [f"## {title}", ""]
        for name, model in [(title, schema), *schema["$defs"].items()]:
            is_profile = "shape" in model.get("properties", {}) and "kind" not in model["properties"]
            if "properties" in model and name not in seen and not is_profile:
                seen.add(name)
                lines += section(model, shared)
    return "\n".join(lines).replace("\n\n\n\n", "\n\n").rstrip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
