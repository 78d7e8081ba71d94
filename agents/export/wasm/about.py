"""What a host must know about a module, as JSON: its names, and how its records lie in memory."""

from collections.abc import Mapping
from enum import EnumMeta, IntEnum
from importlib.metadata import version
from typing import Any

import numpy as np

from ....envs.contract import Legend
from ....envs.engine.compile.rule_errors import check_rule
from ....envs.engine.setup import Setup
from ....envs.errors import CardclashError

MODULE_FORMAT = 1
NUMBERS_OF_AN_EVENT = 4


def legend_of(setup: Setup) -> Legend:
    legend = setup.game.legend(setup.options) if setup.game.legend else Legend()
    check_rule(legend.locate, "a legend's `locate`", ("state", "table", "seat", "log"))
    check_rule(legend.rename, "a legend's `rename`", ("state", "table", "card"))
    return legend


def describe_module(setup: Setup, legend: Legend, agent: str) -> dict[str, Any]:
    game, layout = setup.game, setup.layout
    fields = {
        name: {"start": layout.slices[name].start, "shape": feature.shape}
        for name, feature in layout.features.items()
    }
    return {
        "format_version": MODULE_FORMAT,
        "version": version("cardclash"),
        "game": game.id,
        "agent": agent,
        "players": setup.players,
        "options": setup.options_json,
        "default_options": _default_options(setup),
        "shipped_cards": setup.options.shipped_cards_in_use(),
        "actions": setup.action_names,
        "state": _record(setup.state_type.dtype),
        "later_fields": setup.state_type.later_fields,
        "observation": {"size": layout.size, "units": layout.units.tolist(), "fields": fields},
        "cards": list(legend.cards),
        "printed": list(legend.printed),
        "zones": _names(legend.zones),
        "phase": _names(legend.phase),
        "events": {int(kind): _event(kind, details) for kind, details in legend.events.items()},
    }


def _default_options(setup: Setup) -> dict[str, Any]:
    fields = type(setup.options).model_fields.items()
    usual = {
        name: each.get_default(call_default_factory=True)
        for name, each in fields
        if not each.is_required()
    }
    options = setup.options.model_copy(update=usual | dict(setup.game.defaults))
    return options.model_dump(mode="json", include={*usual, *setup.game.defaults}, warnings=False)


def _record(dtype: np.dtype[Any]) -> dict[str, Any]:
    fields = {}
    for name, (kind, offset, *_) in (dtype.fields or {}).items():
        if kind.base.kind not in "biufV" or kind.base.name in ("float16", "float128"):
            raise CardclashError(f"the field {name} is a {kind.base.name}, which WebAssembly lacks")
        own = _record(kind.base) if kind.base.names else kind.base.name
        fields[name] = {"offset": offset, "shape": kind.shape, "type": own}
    return {"size": dtype.itemsize, "fields": fields}


def _names(given: Any) -> list[Any]:
    """An enum's members in lower case, each at its value, or else a list as plain JSON."""
    if isinstance(given, EnumMeta):
        named = {each.value: each.name.lower() for each in given}  # type: ignore[var-annotated]
        return [named.get(value) for value in range(max(named, default=-1) + 1)]
    return [each if isinstance(each, str | int | None) else _names(each) for each in given]


def _event(kind: Any, details: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(kind, IntEnum):
        raise CardclashError(f"a legend's events are members of an IntEnum, unlike {kind!r}")
    if len(details) > NUMBERS_OF_AN_EVENT or {"kind", "seat"} & details.keys():
        raise CardclashError(
            f"the legend's {kind.name} may name four numbers, and none of them `kind` or `seat`"
        )
    described = [
        {"name": name, "type": each.__name__ if each in (int, bool) else _names(each)}
        for name, each in details.items()
    ]
    return {"name": kind.name.lower(), "details": described}
