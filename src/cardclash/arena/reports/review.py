"""A game's review as text and as a page."""

from typing import Any

from ...envs.errors import printable
from .layout import judged_by, render, table

#: As parts of the range of payoffs: what a move must lose, or a roll must bring, to be told of.
LEAST_EXACT, LEAST_ESTIMATED, LEAST_LUCK = 1e-6, 0.01, 0.02
TEXT_ROWS, BAR_WIDTH, SHOWN_EVENTS = 12, 20, 6
Review = dict[str, Any]


def _width(review: Review) -> float:
    low, high = review["payoff_range"]
    return float(high - low)


def costliest(review: Review, count: int = 5, seat: int | None = None) -> list[dict[str, Any]]:
    least = (LEAST_EXACT if review["judge"]["exact"] else LEAST_ESTIMATED) * _width(review)
    moves = (move for move in review["moves"] if seat in (None, move["seat"]))
    mistakes = [move for move in moves if move.get("loss", 0) > least]
    return sorted(mistakes, key=lambda move: -move["loss"])[:count]


def _luckiest(review: Review, count: int = 3) -> list[dict[str, Any]]:
    swings = [move for move in review["moves"] if max(move["luck"]) > LEAST_LUCK * _width(review)]
    return sorted(swings, key=lambda move: -max(move["luck"]))[:count]


def _figure(review: Review, value: float, sign: str = "") -> str:
    value = round(value, 4) + 0.0  # Never -0.0.
    return f"{value:{sign}.2f}" if review["pays_amounts"] else f"{value:{sign}.1%}"


def _who(review: Review, seat: int) -> str:
    return "{seat} ({player})".format(**review["seats"][seat])


def _summary(review: Review) -> list[str]:
    what = "return" if review["pays_amounts"] else "chance of winning"
    sentences = [review["standing"]]
    first = max(range(len(review["seats"])), key=lambda seat: review["seats"][seat]["result"])
    luck, play = (review["seats"][first][key] for key in ("luck", "play"))
    cause = "mostly luck" if abs(luck) > abs(play) else "mostly play"
    sentences.append(
        f"That was {cause}: luck moved the {what} of {_who(review, first)} by "
        f"{_figure(review, luck, '+')}, and the play of all sides by {_figure(review, play, '+')}."
    )
    if any(f" has {how}" in review["standing"] for how in ("conceded", "forfeited")):
        sentences.append("The chances stop where the game was given up, and that counts as play.")
    judge = f"The judge is {judged_by(review['judge'])}."
    if not review["judge"]["exact"]:
        judge += " Its own errors count as play, and it may be wrong about a move."
    return [*sentences, judge]


def _accounts(review: Review) -> list[list[str]]:
    signs = {"expected": "", "luck": "+", "play": "+", "result": "", "loss": ""}
    rows = [
        [
            _who(review, number),
            *(_figure(review, seat[key], sign) for key, sign in signs.items()),
            str(seat["decisions"]),
        ]
        for number, seat in enumerate(review["seats"])
    ]
    return [["", "before the deal", "luck", "play", "result", "given away", "decisions"], *rows]


def _mistakes(review: Review) -> list[str]:
    return [
        f"Move {move['number']}: {_who(review, move['seat'])} chose “{move['words']}”, which lost "
        f"{_figure(review, move['loss'])}. Better was “{move['best_words']}”."
        for move in costliest(review)
    ] or ["The judge finds no move that lost anything to speak of."]


def _swings(review: Review) -> list[str]:
    found = []
    for move in _luckiest(review):
        gain, events = max(move["luck"]), move["events"]
        if len(events) > SHOWN_EVENTS:
            events = [*events[: SHOWN_EVENTS // 2], "…", *events[-SHOWN_EVENTS // 2 :]]
        lucky = _who(review, move["luck"].index(gain))
        found.append(
            f"Move {move['number']}, {_figure(review, gain, '+')} for {lucky}: {' '.join(events)}"
        )
    return found


def review_text(review: Review) -> str:
    chances, low = review["chances"], review["payoff_range"][0]
    shown = sorted({round(row * (len(chances) - 1) / TEXT_ROWS) for row in range(TEXT_ROWS + 1)})
    course = [["after move", "player_0's lead", *(seat["seat"] for seat in review["seats"])]]
    for move in shown:
        filled = round(BAR_WIDTH * (chances[move][0] - low) / _width(review))
        figures = (_figure(review, each) for each in chances[move])
        course.append([str(move or "the deal"), ("#" * filled).ljust(BAR_WIDTH, "."), *figures])

    def paragraph(*lines: str) -> str:
        return "\n".join(map(printable, lines))

    parts = [paragraph(f"{review['game']}, seed {review['seed']}", *_summary(review))]
    parts += [table(_accounts(review)), table(course, text_columns=2)]
    parts.append(paragraph("The costliest moves", *_mistakes(review)))
    if swings := _swings(review):
        parts.append(paragraph("The greatest strokes of luck", *swings))
    return "\n\n".join(parts)


def review_html(review: Review) -> str:
    chances, (low, high) = review["chances"], review["payoff_range"]

    def place(move: int, seat: int) -> tuple[float, float]:
        """In hundredths of the chart, from its top left."""
        down = (high - chances[move][seat]) / (high - low)
        return round(100 * move / max(len(chances) - 1, 1), 2), round(100 * down, 2)

    seats, moves = range(len(review["seats"])), range(len(chances))
    return render(
        "review.html",
        review=review,
        summary=_summary(review),
        accounts=_accounts(review),
        mistakes=_mistakes(review),
        swings=_swings(review),
        names=[_who(review, seat) for seat in seats],
        lines=[[place(move, seat) for move in moves] for seat in seats],
        marks=[(move["seat"], *place(move["number"], move["seat"])) for move in costliest(review)],
        ticks=[_figure(review, each).replace(".0%", "%") for each in (high, (high + low) / 2, low)],
    )
