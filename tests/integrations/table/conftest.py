import json
from dataclasses import asdict

import pytest
from browser import MARKUP, SEAT_LIKE, Person, browsers, served

from cardclash.envs.podmobs import shipped_cards


@pytest.fixture(scope="package")
def address(tmp_path_factory):
    """Of a table on which two Podmobs cards have awkward names."""
    cards, path = asdict(shipped_cards()), tmp_path_factory.mktemp("cards") / "cards.json"
    cards["mobs"][0]["name"], cards["mobs"][1]["name"] = MARKUP, SEAT_LIKE
    path.write_text(json.dumps(cards))
    with served("podmobs", f"--option=cards={path}") as address:
        yield address


@pytest.fixture(scope="package")
def start_browser():
    with browsers() as start:
        yield start


@pytest.fixture
def visit(start_browser, address):
    """Makes a `Person`, each with a browser context of their own."""
    people = []

    def visit(browser="chromium", at=address, **how):
        people.append(Person(start_browser(browser), at, **how))
        return people[-1]

    yield visit
    for person in people:
        person.context.close()
    assert [error for person in people for error in person.errors] == []


@pytest.fixture
def person(visit):
    return visit()
