"""What a balance study means for the designer, in sentences."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ...envs.errors import joined
from .layout import estimate, even_figure, headline_figure, interval_key

Result = dict[str, Any]
OPENINGS = {"strong": "Weaken", "weak": "Strengthen", "unsure": "Try out"}


class Point(NamedTuple):
    """One thing to change."""

    headline: str
    reasons: list[str]
    #: The rows of the card that it is about: one, or those before and after a change.
    rows: tuple[Result, ...] = ()


def points(result: Result) -> list[Point]:
    """The most pressing first."""
    if result.get("sweep"):
        return list(_nearest_to_even(result))
    settings, found = result["settings"], list[Point]()
    if result.get("tuning"):
        found += _tuned(result, result["tuning"])
        if result["tuning"]["changes"]:
            return found
    for setting in settings:
        label = f"With {setting['label']}: " if len(settings) > 1 else ""
        own = [*_cards(result, setting), *_seats(result, setting)]
        found += [each._replace(headline=label + each.headline) for each in own]
    return found


def rows_named(setting: Result, kind: str, name: str) -> list[Result]:
    return [row for row in setting["components"].get(kind, ()) if row["name"] == name]


def _named(kind: str, name: str) -> str:
    return name if name.endswith(")") else f"{name} ({kind})"


def _figure(result: Result, row: Result) -> str:
    return estimate(row, headline_figure(result)[0])


def _cards(result: Result, setting: Result) -> list[Point]:
    figure, even = headline_figure(result)[0], even_figure(result, setting["players"])
    rows = [(kind, row) for kind, listed in setting["components"].items() for row in listed]

    def urgency(row: Result) -> tuple[bool, float]:
        return row["outlier"] not in ("strong", "weak"), -abs(row[figure] - even)

    found = [
        point
        for kind, row in sorted(rows, key=lambda each: urgency(each[1]))
        if (point := _about(result, kind, row, even))
    ]
    if rows and not found:
        return [Point("No card is surely too strong or too weak.", [])]
    return found


def _about(result: Result, kind: str, row: Result, even: float) -> Point | None:
    flag, reasons = row["outlier"], []
    title, scored = headline_figure(result)[1], _figure(result, row)
    if flag == "unsure":
        reasons.append(
            f"The judges disagree: its {title} is {scored} with {result['agent']}, and "
            f"{_figure(result, row['second'])} with {result['judge']}."
        )
    elif flag and row.get("method") == "changed":
        reasons.append(f"With it a seat's {title} is {scored}, where {even:.2f} is even.")
        if "second" in row:
            reasons.append(f"{result['judge']} agrees, at {_figure(result, row['second'])}.")
    elif flag:
        reasons.append(f"The seats that had it have a {title} of {scored}.")
    if row.get("never_worth_playing"):
        is_dead = row.get("playable_rate") == 0
        why = "Nobody could ever play it" if is_dead else "It is never worth playing"
        reasons.append(f"{why}: a blank card does as well.")
    if row.get("beaten_by"):
        verb = "beats" if len(row["beaten_by"]) == 1 else "beat"
        reasons.append(f"{joined(row['beaten_by'])} {verb} it in every number.")
    if not reasons:
        return None
    opening = OPENINGS.get(flag, "Rework")
    return Point(
        f"{opening} {_named(kind, row['name'])}.", reasons + _misplays(result, row), (row,)
    )


def _misplays(result: Result, row: Result) -> list[str]:
    said, judges = [], (result["agent"], result.get("judge"))
    for own, (judge, other) in zip(
        (row, row.get("second", {})), (judges, judges[::-1]), strict=True
    ):
        if "misplayed" in own:
            advised = own.get("remedy") == "advice"
            how = f"{other} decided when to play it" if advised else "it was left unplayed"
            got = _figure(result, own["misplayed"])
            said.append(f"{judge} misplays it and got {got}, so for the figure given {how}.")
    return said


def misplays(result: Result) -> list[str]:
    """Of the cards that `points` leaves out."""
    told = [row for point in points(result) for row in point.rows if not result.get("tuning")]
    rows = (
        (row, f" with {setting['label']}" if len(result["settings"]) > 1 else "")
        for setting in result["settings"]
        for listed in setting["components"].values()
        for row in listed
    )
    return [
        f"{row['name']}{label}: {sentence}"
        for row, label in rows
        if row not in told
        for sentence in _misplays(result, row)
    ]


def _seats(result: Result, setting: Result) -> Iterator[Point]:
    figure = headline_figure(result)[0]
    seats = sorted(setting["seats"], key=lambda seat: -seat[figure])
    if seats and seats[0][interval_key(figure)][0] > seats[-1][interval_key(figure)][1]:
        best, worst = seats[0], seats[-1]
        reason = f"They get {_figure(result, best)} and {_figure(result, worst)}."
        yield Point(f"{best['seat']} has an advantage over {worst['seat']}.", [reason])
    elif seats:
        yield Point("No seat has a clear advantage.", [])


def _tuned(result: Result, tuning: Result) -> Iterator[Point]:
    for (kind, name), changes in groupby(tuning["changes"], lambda c: (c["kind"], c["name"])):
        told = joined("{number} from {before} to {after}".format(**each) for each in changes)
        rows = [row for each in result["settings"] for row in rows_named(each, kind, name)]
        reason = "It was not measured again, as the study was stopped."
        if len(rows) == 2:
            before, after = (_figure(result, row) for row in rows)
            reason = f"Its {headline_figure(result)[1]} was {before}, and is now {after}."
        yield Point(f"Changed {_named(kind, name)}: {told}.", [reason], tuple(rows))
    for each in tuning["left"]:
        rows = rows_named(result["settings"][-1], each["kind"], each["name"])
        reasons = [f"{each['why'].capitalize()}."]
        reasons += [f"Its {headline_figure(result)[1]} is {_figure(result, row)}." for row in rows]
        yield Point(f"{_named(each['kind'], each['name'])} is still uneven.", reasons, tuple(rows))
    if tuning["changes"]:
        yield Point(f"The tuned cards are in {tuning['file']}.", [])
    elif not result.get("partial"):
        yield Point(f"Nothing was changed, so {tuning['file']} is a plain copy.", [])


def _nearest_to_even(result: Result) -> Iterator[Point]:
    figure, sweeps = headline_figure(result)[0], [result["sweep"]]
    sweeps += result["sweep"].get("crossed_with", ())
    for kind, name in dict.fromkeys((each["kind"], each["name"]) for each in sweeps):
        rows = [(each, row) for each in result["settings"] for row in rows_named(each, kind, name)]
        if rows:
            even = even_figure(result, result["settings"][0]["players"])
            setting, row = min(rows, key=lambda each: abs(each[1][figure] - even))
            reason = f"Its {headline_figure(result)[1]} is then {_figure(result, row)}."
            headline = f"{name} is nearest to even with {setting['label']}."
            yield Point(headline, [reason, *_misplays(result, row)], (row,))
