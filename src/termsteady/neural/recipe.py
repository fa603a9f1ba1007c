"""Reads a TOML recipe and those that it extends."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from termsteady.errors import TermsteadyError
from termsteady.files import read_text
from termsteady.neural.settings import Recipe

Key = tuple[str, ...]
_Values = dict[Key, tuple[Any, str]]  # each value, and where it was written

PATH_KEYS = (("start_from",), ("drafts_from",), ("files", "folder"))


def read_recipe(path: Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """`overrides` has dotted keys, such as "model.width". Their paths start at the working folder."""
    values = _inherited(path, ())
    for name, value in (overrides or {}).items():
        values |= _located({tuple(name.split(".")): value}, Path(), "The command line")
    shared = {key[1:]: found for key, found in values.items() if key[0] == "training" and key[1:]}
    for stage in dict.fromkeys(key[1] for key in values if key[0] == "stages" and key[1:]):
        for key, found in shared.items():
            values.setdefault(("stages", stage, *key), found)
    try:
        return Recipe.model_validate(_nested(values))
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise TermsteadyError(_explained(fault, values, path)) from None


def parse_override(text: str) -> tuple[str, Any]:
    """Reads KEY=VALUE. A value that is not TOML is a string, so that a path needs no quotes."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise TermsteadyError(f"--set {text}: write KEY=VALUE, as in --set model.width=256.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value


def leaves(table: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _inherited(path: Path, heirs: Sequence[Path]) -> _Values:
    if path.resolve() in heirs:
        raise TermsteadyError(f"{path} extends itself, by way of {heirs[-1]}. Remove one `extends`.")
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TermsteadyError(f"{path} is not valid TOML: {error}.") from None
    parents = table.pop("extends", [])
    values: _Values = {}
    for parent in parents if isinstance(parents, list) else [parents]:
        if not isinstance(parent, str) or not (path.parent / parent).is_file():
            raise TermsteadyError(f"{path}: extends names {parent!r}, which is not a file in {path.parent}.")
        values |= _inherited(path.parent / parent, (*heirs, path.resolve()))
    return values | _located(dict(leaves(table)), path.parent, str(path))


def _located(values: Mapping[Key, Any], folder: Path, origin: str) -> _Values:
    def placed(key: Key, value: Any) -> Any:
        is_path = key in PATH_KEYS and isinstance(value, str) and value
        return str(folder / Path(value).expanduser()) if is_path else value

    return {key: (placed(key, value), origin) for key, value in values.items()}


def _nested(values: _Values) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, (value, origin) in values.items():
        table = root
        for name in key[:-1]:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise TermsteadyError(
                    f"{origin}: {'.'.join(key)} cannot be set, since {name} is not a table."
                )
        if value == {}:
            table.setdefault(key[-1], {})
        else:
            table[key[-1]] = value
    return root


def _explained(fault: ErrorDetails, values: _Values, path: Path) -> str:
    key = tuple(part for part in fault["loc"] if isinstance(part, str) and part != "[key]")
    origins = [origin for known, (_, origin) in values.items() if key and known[: len(key)] == key]
    origin, name = origins[-1] if origins else path, ".".join(key)
    if fault["type"] == "extra_forbidden":
        known = _keys_beside(key)
        close = difflib.get_close_matches(key[-1], known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"The keys there are {', '.join(known)}."
        return f"{origin}: {name} is not a recipe key. {advice}"
    if fault["type"] == "missing":
        return f"{path}: {name} is missing. Add it, or extend a recipe that has it."
    reason = fault["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
    if isinstance(fault["input"], dict):
        return f"{path}: {f'in [{name}], ' if name else ''}{reason}."
    return f"{origin}: {name} is {fault['input']!r}, but {reason}."


def _keys_beside(key: Key) -> list[str]:
    table: Any = Recipe
    for name in key[:-1]:
        table = get_args(table)[1] if get_args(table) else table.model_fields[name].annotation
    return [*table.model_fields, *["extends"] * (table is Recipe)]
