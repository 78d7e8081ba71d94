"""Comparing a release's descriptions with today's. Each function yields what would break a user."""

import griffe


def in_stub(then, now):
    old, new = (griffe.visit("stub", None, "\n".join(lines)) for lines in (then, now))
    for breakage in griffe.find_breaking_changes(old, new):
        parameters = (breakage.old_value, breakage.new_value)
        named = next((each.name for each in parameters if isinstance(each, griffe.Parameter)), "")
        yield f"{breakage.obj.path.removeprefix('stub.')}({named}): {breakage.kind.value}"


def in_command(then, now):
    for flag, was in then["flags"].items():
        if flag not in now["flags"]:
            yield f"lost {flag}"
        elif now["flags"][flag]["takes_value"] != was["takes_value"]:
            yield f"{flag} changed whether it takes a value"
    for flag, described in now["flags"].items():
        if described["required"] and not then["flags"].get(flag, {}).get("required"):
            yield f"now requires {flag}"
    if len(now["arguments"]) < len(then["arguments"]):
        yield "takes fewer arguments"
    required, required_now = (
        sum(each["required"] for each in command["arguments"]) for command in (then, now)
    )
    if required_now > required:
        yield "requires more arguments"


def in_route(then, now):
    yield from (f"no longer takes {name}" for name in then["takes"] if name not in now["takes"])
    yield from (f"no longer gives {name}" for name in then["gives"] if name not in now["gives"])
    for name, required in now["takes"].items():
        parent = name.rpartition(".")[0]
        # A new optional object may require fields of its own.
        if required and not then["takes"].get(name) and (not parent or parent in then["takes"]):
            yield f"now requires {name}"
    if now["status"] != then["status"]:
        yield f"answers {now['status']}, not {then['status']}"


def in_json(then, now, values=True, where=""):
    """Keys may be added at any depth. With `values` false, only keys are compared."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                yield from in_json(value, now[key], values, f"{where}/{key}")
            else:
                yield f"lost {where}/{key}"
    elif isinstance(then, list) and isinstance(now, list) and (len(then) == len(now) or not values):
        for place, pair in enumerate(zip(then, now, strict=False)):
            yield from in_json(*pair, values, f"{where}/{place}")
    elif then != now and (values or isinstance(then, dict | list)):
        yield f"{where} was {then!r:.80}, and is now {now!r:.80}"
