"""What a balance study means for the designer, in sentences."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from ...envs.errors import joined
from ..balance.verdicts import MARGIN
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
            return [*found, *_seats(result, settings[-1])]
    for setting in settings:
        label = f"With {setting['label']}: " if len(settings) > 1 else ""
        own = [*_cards(result, setting), *_seats(result, setting)]
        found += [each._replace(headline=label + each.headline) for each in own]
    return found


def rows_named(setting: Result, kind: str, name: str) -> list[Result]:
    return [row for row in setting["components"].get(kind, ()) if row["name"] == name]


def sweeps_of(result: Result) -> list[Result]:
    return [result["sweep"], *result["sweep"].get("crossed_with", ())]


def swept_cards(result: Result) -> list[tuple[str, str]]:
    """The kind and name of each, once."""
    return list(dict.fromkeys((each["kind"], each["name"]) for each in sweeps_of(result)))


def _named(kind: str, name: str) -> str:
    return name if name.endswith(")") else f"{name} ({kind})"


def _figure(result: Result, row: Result) -> str:
    return estimate(row, headline_figure(result)[0])


def _cards(result: Result, setting: Result) -> list[Point]:
    figure, even = headline_figure(result)[0], even_figure(result, setting["players"])
    rows = [(kind, row) for kind, listed in setting["components"].items() for row in listed]

    def urgency(row: Result) -> tuple[bool, bool, float]:
        is_held = row.get("method") != "changed"
        return is_held, row["outlier"] not in ("strong", "weak"), -abs(row[figure] - even)

    found = [
        point
        for kind, row in sorted(rows, key=lambda each: urgency(each[1]))
        if (point := _about(result, kind, row, even))
    ]
    if rows and not found:
        tried = [row for _, row in rows]
        whom = joined([row["name"] for row in tried], "or") if len(tried) <= 3 else "any card"
        headline = f"Nothing shows that {whom} is too strong or too weak."
        return [Point(headline, _if_too_few(tried))]
    return found


def _if_too_few(rows: list[Result]) -> list[str]:
    widest = max(high - low for low, high in (row["ci95"] for row in rows))
    return ["But the games were too few to tell."] * (widest > 4 * MARGIN)


def _about(result: Result, kind: str, row: Result, even: float) -> Point | None:
    flag, reasons = row["outlier"], []
    title, scored = headline_figure(result)[1], _figure(result, row)
    if flag and row.get("method") != "changed":
        whose = f"{_named(kind, row['name'])} do {'better' if flag == 'strong' else 'worse'}"
        return Point(
            f"Seats that had {whose} than others.", [f"Their {title} is {scored}."], (row,)
        )
    if flag == "unsure":
        lows, highs = zip(row["ci95"], row["second"]["ci95"], strict=True)
        opening = "The judges disagree" if max(lows) > min(highs) else "Only one judge is sure"
        reasons.append(
            f"{opening}: its {title} is {scored} with {result['agent']}, and "
            f"{_figure(result, row['second'])} with {result['judge']}."
        )
    elif flag:
        reasons.append(f"With it a seat's {title} is {scored}, where {even:.2f} is even.")
        if "second" in row:
            reasons.append(f"{result['judge']} agrees, at {_figure(result, row['second'])}.")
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
        is_advised = own.get("remedy") == "advice"
        if "misplayed" in own:
            how = f"{other} decided when to play it" if is_advised else "it was left unplayed"
            got = _figure(result, own["misplayed"])
            said.append(f"{judge} misplays it and got {got}, so for the figure given {how}.")
        if own is row and own.get("remedy") == "blank" and not row.get("never_worth_playing"):
            said.append("It has the figure of a blank, which is the least that it can be worth.")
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
        yield Point("No seat has a clear advantage.", _if_too_few(seats))


def _tuned(result: Result, tuning: Result) -> Iterator[Point]:
    figure, title = headline_figure(result)
    for (kind, name), changes in groupby(tuning["changes"], lambda c: (c["kind"], c["name"])):
        told = joined("{number} from {before} to {after}".format(**each) for each in changes)
        rows = [row for each in result["settings"] for row in rows_named(each, kind, name)]
        reason = "The tuning was stopped, so this may not be the best, and was not measured again."
        if len(rows) == 2:
            before, after = (_figure(result, row) for row in rows)
            reason = f"Its {title} was {before}, and is now {after}."
            even = even_figure(result, result["settings"][-1]["players"])
            low, high = rows[1][interval_key(figure)]
            if abs(rows[1][figure] - even) > MARGIN and not low <= even <= high:
                reason += " That is still uneven, so tune it again with more games."
        yield Point(f"Changed {_named(kind, name)}: {told}.", [reason], tuple(rows))
    for each in tuning["left"]:
        why = each["why"].capitalize()
        yield Point(f"{_named(each['kind'], each['name'])} was left as it is.", [f"{why}."])
    if tuning["changes"]:
        yield Point(f"The tuned cards are in {tuning['file']}.", ["A study of it shows them all."])
    elif not result.get("partial"):
        yield Point(f"Nothing was changed, so {tuning['file']} is a plain copy.", [])


def _nearest_to_even(result: Result) -> Iterator[Point]:
    figure = headline_figure(result)[0]
    for kind, name in swept_cards(result):
        rows = [(each, row) for each in result["settings"] for row in rows_named(each, kind, name)]
        if rows:
            even = even_figure(result, result["settings"][0]["players"])
            setting, row = min(rows, key=lambda each: abs(each[1][figure] - even))
            reason = f"Its {headline_figure(result)[1]} is then {_figure(result, row)}."
            headline = f"{name} is nearest to even with {setting['label']}."
            yield Point(headline, [reason, *_misplays(result, row)], (row,))
