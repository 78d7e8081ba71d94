"""The comparisons notice each kind of break, and let additions pass."""

import breaks
import promised
import pytest


def released(game, seed=None, *, device="cpu", **options): ...


@pytest.mark.parametrize(
    ("today", "complaint"),
    [
        (lambda game, seed=None, size=1, *, fast=True, device="cpu", **more: 0, None),
        (lambda game="combat", seed=None, device="cpu", **options: 0, None),
        (lambda game, *, seed=None, device="cpu", **options: 0, "by position"),
        (lambda game, size=1, seed=None, *, device="cpu", **options: 0, "by position"),
        (lambda name, seed=None, *, device="cpu", **options: 0, "lost the keyword game"),
        (lambda game, /, seed=None, *, device="cpu", **options: 0, "lost the keyword game"),
        (lambda game, seed=None, **options: 0, "lost the keyword device"),
        (lambda game, seed, *, device="cpu", **options: 0, "now requires seed"),
        (lambda game, seed=None, *, size, device="cpu", **options: 0, "now requires size"),
        (lambda game, seed=None, *, device="cpu": 0, "lost its **arguments"),
        (3, "can no longer be called"),
    ],
)
def test_signatures(today, complaint):
    found = "\n".join(breaks.in_signature(promised.signature(released), promised.signature(today)))
    assert complaint in found if complaint else not found


def test_members():
    then = {"step": "actions", "turn": None}
    assert not list(breaks.in_members(then, then | {"clone": "rows"}))
    assert list(breaks.in_members(then, {"step": "actions, seed"})) == [
        "step now requires seed",
        "lost the member turn",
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
