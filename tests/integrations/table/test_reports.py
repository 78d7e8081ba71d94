"""The pages that the commands write, in a phone's browser."""

import pytest

import cardclash
from cardclash.play import Match

CUT_OFF = """() => [...document.querySelectorAll("body *")].filter(
    each => each.getBoundingClientRect().right > innerWidth + 1).map(each => each.outerHTML)"""


def pages():
    agents = {"a_long_name_" * 4: "champion", "b": "easy", "c": "heuristic", "d": "random"}
    yield cardclash.evaluate("dice_duel", agents, 20, adjust_luck=True, review=True)
    yield cardclash.balance("dice_duel", games=20, compare={"duels": 3})
    setup = cardclash.make("dice_duel_tactical").setup
    match = Match(setup, [cardclash.load_agent("random", setup, 0)] * 2, list(agents)[:2], seed=0)
    match.let_agents_move()
    yield cardclash.review(match.replay())


@pytest.mark.parametrize("width", [320, 390])
def test_nothing_of_a_dice_duel_report_is_cut_off(start_browser, width):
    page = start_browser("chromium").new_page(viewport={"width": width, "height": 780})
    for report in pages():
        page.set_content(report.to_html())
        assert page.evaluate(CUT_OFF) == []
