"""Comparing a release's descriptions with today's. Each function yields what would break a user."""


def _arguments(signature):
    """The names that can be given by position, those that can be by keyword, and the required."""
    by_position, by_keyword, required, variadic = [], set(), set(), set()
    keyword_only = False
    for word in filter(None, signature.split(", ")):
        name = word.strip("*=")
        if word == "/":
            by_keyword.clear()
        elif word.startswith("*"):
            keyword_only = True
            variadic |= {word.removesuffix(name)} if name else set()
        else:
            by_position += [] if keyword_only else [name]
            by_keyword.add(name)
            required |= set() if word.endswith("=") else {name}
    return by_position, by_keyword, required, variadic


def in_signature(then, now):
    if then is None:
        return
    if now is None:
        yield "can no longer be called"
        return
    positions, keywords, required, variadic = _arguments(then)
    positions_now, keywords_now, required_now, variadic_now = _arguments(now)
    if positions_now[: len(positions)] != positions:
        yield f"took {positions} by position, and now takes {positions_now}"
    yield from (f"lost the keyword {name}" for name in sorted(keywords - keywords_now))
    yield from (f"now requires {name}" for name in sorted(required_now - required))
    yield from (f"lost its {stars}arguments" for stars in sorted(variadic - variadic_now))


def in_members(then, now):
    for name, signature in then.items():
        if name not in now:
            yield f"lost the member {name}"
        else:
            yield from (f"{name} {each}" for each in in_signature(signature, now[name]))


def in_name(then, now):
    yield from in_signature(then.get("signature"), now.get("signature"))
    yield from in_members(then.get("members", {}), now.get("members", {}))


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
