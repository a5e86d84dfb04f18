"""The source of a user's function or class, as a module that stands alone."""

import ast
import dis
import inspect
import io
import textwrap
import types
from typing import Any, NamedTuple


class Source(NamedTuple):
    text: str
    missing: list[str]
    """Names whose values could only be described, in comments."""


def source_of(thing: Any) -> Source:
    """`thing`, after the imports, constants and helpers that it uses."""
    parts: dict[str, str] = {}
    missing: list[str] = []
    _add(getattr(thing, "__name__", "cue"), thing, parts, missing, is_users=True)
    return Source("\n\n".join(parts.values()) + "\n", missing)


def _add(name: str, value: Any, parts: dict[str, str], missing: list[str], is_users: bool) -> None:
    if isinstance(value, types.ModuleType):
        parts[name] = f"import {value.__name__}" + (f" as {name}" if name != value.__name__ else "")
    elif is_users and (inspect.isfunction(value) or inspect.isclass(value)):
        parts[name] = ""
        functions = [value] if inspect.isfunction(value) else list(filter(inspect.isfunction, vars(value).values()))
        for function in functions:
            for used, item in _used_by(function).items():
                if used not in parts:
                    _add(used, item, parts, missing, getattr(item, "__module__", None) == value.__module__)
        del parts[name]
        parts[name] = _definition(name, value, functions, missing)
    elif hasattr(value, "__qualname__") and getattr(value, "__module__", None):
        parts[name] = f"from {value.__module__} import {value.__qualname__} as {name}"
    else:
        try:
            parts[name] = f"{name} = {ast.literal_eval(repr(value))!r}"
        except (ValueError, SyntaxError):
            parts[name] = textwrap.indent(f"{name} = {value!r}", "# ")
            missing.append(name)


def _used_by(function: types.FunctionType) -> dict[str, Any]:
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    names = [step.argval for code in codes for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    enclosed = inspect.getclosurevars(function).nonlocals
    return used | {name: value for name, value in enclosed.items() if name != "__class__"}


def _definition(name: str, value: Any, functions: list[types.FunctionType], missing: list[str]) -> str:
    if not name.isidentifier():  # a lambda
        missing.append(name)
    try:
        return textwrap.dedent(inspect.getsource(value)).rstrip()
    except (OSError, TypeError):
        pass
    try:  # a notebook keeps the source of functions, but not of classes
        constants = [
            f"    {key} = {item!r}\n" for key, item in vars(value).items() if key[0] != "_" and not callable(item)
        ]
        methods = [textwrap.indent(textwrap.dedent(inspect.getsource(function)), "    ") for function in functions]
        return f"class {name}:\n" + "\n".join(constants + methods).rstrip()
    except OSError:  # it was typed at a prompt, and only its byte code is left
        listing = io.StringIO()
        dis.dis(value, file=listing)
        missing.append(name)
        return textwrap.indent(f"The byte code of {name}:\n{listing.getvalue()}", "# ")
