"""The TypeScript types of one game's actions, states, observations and events."""

import json
from collections.abc import Iterable
from typing import Any

NUMBERS = "a: number; b: number; c: number; d: number"


def types_of(about: dict[str, Any]) -> dict[str, str]:
    """By the name that `index.d.ts` gives each."""
    fields = about["observation"]["fields"].items()
    return {
        "action": _union(about["actions"]),
        "zone": _union(about["zones"]),
        "phase": _union(about["phase"], otherwise="null"),
        "state": _record(about["state"], indent=""),
        "observation": _object({name: _nested("number", each) for name, each in fields}, ""),
        "event": "".join(f"\n  | {_event(each)}" for each in about["events"].values())
        or f" {{ kind: number; seat: number; {NUMBERS} }}",
    }


def _union(names: Iterable[str | None], otherwise: str = "never") -> str:
    quoted = [json.dumps(name) for name in names if name is not None]
    rows = (" | ".join(quoted[first : first + 4]) for first in range(0, len(quoted), 4))
    return "\n  | ".join(rows) or otherwise


def _key(name: str) -> str:
    return name if name.isidentifier() and name.isascii() else json.dumps(name)


def _nested(kind: str, field: dict[str, Any]) -> str:
    return kind + "[]" * len(field["shape"])


def _object(fields: dict[str, str], indent: str) -> str:
    lines = "".join(f"{indent}  {_key(name)}: {kind};\n" for name, kind in fields.items())
    return f"{{\n{lines}{indent}}}"


def _record(record: dict[str, Any], indent: str) -> str:
    def single(kind: Any) -> str:
        if isinstance(kind, dict):
            return _record(kind, f"{indent}  ")
        return {"bool": "boolean", "int64": "Int64", "uint64": "Int64"}.get(kind, "number")

    fields = record["fields"].items()
    return _object({name: _nested(single(each["type"]), each) for name, each in fields}, indent)


def _event(event: dict[str, Any]) -> str:
    details = (f"; {_key(each['name'])}: {_detail(each['type'])}" for each in event["details"])
    return f"{{ kind: {json.dumps(event['name'])}; seat: number{''.join(details)} }}"


def _detail(kind: Any) -> str:
    if isinstance(kind, str):
        return {"int": "number", "bool": "boolean"}[kind]
    inner = (each if isinstance(each, list) else [each] for each in kind)
    return "string | null" if any(None in each for each in inner) else "string"
