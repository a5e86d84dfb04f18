"""Keys and choices in any letter case, and with stray spaces. The user's own names stay as they are."""

from typing import Any

from closedloop.files.mistakes import Key, Schema, resolve


def respelt(value: Any, node: Any, schema: Schema, written: dict[Key, str], key: Key = ()) -> Any:
    """`value` as the schema spells it. `written` is told how each key that changed was spelt."""
    node = resolve(node, schema)
    if isinstance(value, str):
        return _one_of(value, node.get("enum") or [node.get("const")])
    if not isinstance(value, dict):
        return value
    while "discriminator" in node:
        tag, kinds = node["discriminator"]["propertyName"], node["discriminator"]["mapping"]
        given = next((item for name, item in value.items() if _one_of(name, [tag]) == tag), "")
        node = resolve(kinds.get(_one_of(str(given), kinds), {}), schema)
    known, tidy = node.get("properties", {}), dict[str, Any]()
    entry: Any = next(iter(node.get("patternProperties", {}).values()), {})
    for name, item in value.items():
        proper = name if _one_of(name, known) in tidy.keys() | value.keys() else _one_of(name, known)
        if proper != name:
            written[*key, proper] = name
        tidy[proper] = respelt(item, known.get(proper, entry), schema, written, (*key, proper))
    return tidy


def _one_of(word: str, choices: Any) -> Any:
    return next((choice for choice in choices if choice == word.strip().lower()), word)
