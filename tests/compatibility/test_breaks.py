"""The comparisons notice each kind of break, and let additions pass."""

import breaks
import promised
import pytest

import cardclash


def released(game, seed=None, *, device="cpu", unshown=0): ...


@pytest.mark.parametrize(
    ("today", "complaint"),
    [
        (lambda game, seed=None, size=1, *, fast=True, device="cuda", **more: 0, None),
        (lambda game="combat", seed=None, device="cpu": 0, None),
        (lambda game, *, seed=None, device="cpu": 0, "make(seed): Parameter kind was changed"),
        (lambda game, size=1, seed=None, *, device="cpu": 0, "make(seed): Positional parameter"),
        (lambda name, seed=None, *, device="cpu": 0, "make(game): Parameter was removed"),
        (lambda game, seed=None: 0, "make(device): Parameter was removed"),
        (lambda game, seed, *, device="cpu": 0, "make(seed): Parameter is now required"),
        (lambda game, seed=None, *, size, device="cpu": 0, "make(size): Parameter was added"),
        (3, "different kind of object"),
    ],
)
def test_signatures(today, complaint):
    then = promised.stub("make", released, is_shown=lambda word: word != "unshown")
    found = "\n".join(breaks.in_stub(then, promised.stub("make", today)))
    assert complaint in found if complaint else not found


def test_members():
    then = promised.stub("View", cardclash.View, is_shown=lambda word: word in ("seat", "single("))
    assert then == ["class View:", "    seat: ...", "    def single(place): ..."]
    assert not list(breaks.in_stub(then, promised.stub("View", cardclash.View)))
    assert list(breaks.in_stub(then, ["class View:", "    def single(place, seat): ..."])) == [
        "View.seat(): Public object was removed",
        "View.single(seat): Parameter was added as required",
    ]


def test_commands():
    then, now = promised.describe_command("evaluate"), promised.describe_command("evaluate")
    del now["flags"]["--no-exact"]
    now["flags"]["--games"] = {"takes_value": False, "required": True}
    now["arguments"].append({"name": "FILE", "required": True})
    assert list(breaks.in_command(then, now)) == [
        "--games changed whether it takes a value",
        "lost --no-exact",
        "now requires --games",
        "requires more arguments",
    ]


def test_routes():
    then = {
        "takes": {"game": True, "seat": False, "?seed": False},
        "status": "200",
        "gives": ["id"],
    }
    takes = {"game": False, "seat": True, "position": False, "position.hand": True}
    assert list(breaks.in_route(then, {"takes": takes, "status": "201", "gives": ["key"]})) == [
        "no longer takes ?seed",
        "no longer gives id",
        "now requires seat",
        "answers 201, not 200",
    ]


def test_json():
    then, now = {"pairs": [{"a": 1, "b": 2}]}, {"pairs": [{"a": 3, "c": 2}], "more": 0}
    assert list(breaks.in_json(then, now, values=False)) == ["lost /pairs/0/b"]
    assert list(breaks.in_json(then, now)) == ["/pairs/0/a was 1, and is now 3", "lost /pairs/0/b"]
