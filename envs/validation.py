"""Checking values against a Pydantic model, with one line on what is wrong."""

import reprlib
from collections.abc import Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from .errors import CardclashError, joined, unknown

Model = TypeVar("Model", bound=BaseModel)


def bounds_of(field: FieldInfo) -> tuple[Any, Any] | None:
    """The least and the most that a field may be, if it has both."""
    bounds = {
        name: getattr(constraint, name)
        for constraint in field.metadata
        for name in ("ge", "le")
        if hasattr(constraint, name)
    }
    return (bounds["ge"], bounds["le"]) if len(bounds) == 2 else None


def is_whole_number(field: FieldInfo) -> bool:
    """Also one that may be left out, as a limit may."""
    return field.annotation in (int, int | None)


def choices_of(field: FieldInfo) -> Sequence[Any]:
    """The values of a switch, a choice or a bounded whole number. Any other field has none."""
    if field.annotation is bool:
        return False, True
    if get_origin(field.annotation) is Literal:
        return get_args(field.annotation)
    if is_whole_number(field) and (bounds := bounds_of(field)):
        return range(bounds[0], bounds[1] + 1)
    return ()


def allowed_values(field: FieldInfo) -> str | None:
    """The range or the choices of a field, in words."""
    if field.annotation is bool:
        return "true or false"
    if get_origin(field.annotation) is Literal:
        return joined(map(str, get_args(field.annotation)), "or")
    if bounds := bounds_of(field):
        kind = "a whole number" if is_whole_number(field) else "a number"
        return f"{kind} from {bounds[0]:,} to {bounds[1]:,}"
    return None


def validate(model: type[Model], values: Any, kind: str) -> Model:
    """Build `model`, or raise `explain`'s error."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        raise explain(invalid.errors(), kind, model) from None
    except UnicodeError:
        raise CardclashError(f"{kind.rstrip('.')} text must be valid Unicode") from None


def explain(
    problems: Sequence[Any], kind: str, model: type[BaseModel] | None = None
) -> CardclashError:
    """The most telling of Pydantic's `errors()`.

    `kind` stands before the field's path, as in "combat option hand_size". One that ends in a dot
    is the path's own beginning, as in "position.players[0].hand".
    """
    # A misspelt field is also a missing one, and the misspelling says more.
    problem = min(problems, key=lambda each: each["type"] != "extra_forbidden")
    path, cause = problem["loc"], problem.get("ctx", {}).get("error")
    if isinstance(cause, CardclashError):
        return cause
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step:.60}" for step in path)
    where = kind[:-1] + steps if kind.endswith(".") else f"{kind} {steps.lstrip('.')}".strip()
    fields = model.model_fields if model and len(path) == 1 else {}
    if problem["type"] == "missing":
        return CardclashError(f"{where} is missing")
    if problem["type"] == "extra_forbidden":
        if fields and not kind.endswith("."):
            return unknown(kind, path[0], fields)
        missing = [str(each["loc"][-1]) for each in problems if each["type"] == "missing"]
        hint = f"; {', '.join(missing)} is missing" if missing else ""
        return CardclashError(f"{where} is no field of this format{hint}")
    if cause:
        return CardclashError(f"{where}: {cause}")
    given = reprlib.repr(problem["input"])
    if fields and path[0] in fields and (allowed := allowed_values(fields[path[0]])):
        return CardclashError(f"{where} must be {allowed}, not {given}")
    wanted = "Input should be an object" if problem["type"] == "model_type" else problem["msg"]
    return CardclashError(f"{where}: {wanted}, not {given}")
