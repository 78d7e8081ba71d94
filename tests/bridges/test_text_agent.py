"""Views in words, and agents that are asked in words."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ROOT, run_python

import cardclash
from cardclash.agents.replies import read_reply

MOVES = {
    "fight": "Fight",
    "fight_with_spell": "Fight with a spell",
    "commit_7": "Commit Riftfang (3)",
}


def tournament(agent, games=4):
    return cardclash.evaluate("combat", [agent, "random"], games, exact=False).agents[0]


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ("2", "fight_with_spell"),
        (" **2.** Fight with a spell\n", "fight_with_spell"),
        ("1 is tempting, and so is 3.\n\nMove: 2", "fight_with_spell"),
        ("**Move:** 3, since I hold 2 discs", "commit_7"),
        ("Final answer:\n3", "commit_7"),
        ('```json\n{"move": 1, "why": "2 is worse"}\n```', "fight"),
        ("<think>Move: 1? No.</think> I FIGHT WITH A SPELL!", "fight_with_spell"),
        ("I'll go with option 3.", "commit_7"),
        ("commit_7", "commit_7"),
        ("Commit Riftfang (3)", "commit_7"),
        ("riftfang", "commit_7"),
        ("Move: 4", None),
        ("Move: -1", None),
        ("1 or 2", None),
        ("", None),
        ("9" * 10**6, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_reply_is_read_tolerantly(reply, named):
    assert read_reply(reply, MOVES) == named


@pytest.mark.parametrize("game", cardclash.games())
def test_every_move_can_be_named_by_its_words(game):
    env, agent = cardclash.make(game), cardclash.load_agent("random", game, 0)
    env.reset(seed=0)
    for _ in range(60):
        if any(env.terminations.values()):
            break
        view = env.view(history=True)
        words = view.in_words()
        assert list(words.moves) == view.legal_actions and words.history == env.narrate(view.seat)
        for said in words.moves.values():
            assert words.moves[read_reply(f"Move: {said}", words.moves)] == said
        env.step(agent.act(view))
    assert all(part in str(words) for part in (words.rules[0], words.position, "1. "))


@pytest.mark.parametrize(
    ("game", "options", "said", "unsaid"),
    [
        ("combat", {"hits_to_lose": 1}, "take a hit", "3 hits"),
        ("podmobs", {"one_attack_per_mob": True}, "only once", "more than once"),
        ("dice_duel", {"duels": 3, "give_up": True}, "win 2 duels", "One duel"),
        ("pokewar", {"hand_size": 4}, "hand of 4", "top card"),
        ("warriors", {"hand_size": 2}, "hold 2", "that you draw"),
    ],
)
def test_the_rules_follow_the_options(game, options, said, unsaid):
    rules, usual = (" ".join(cardclash.make(game, **each).setup.rules) for each in (options, {}))
    assert said in rules and unsaid not in rules and unsaid in usual


def test_it_is_asked_only_real_choices_and_told_no_secret():
    prompts = []
    tournament(cardclash.TextAgent(lambda prompt: prompts.append(prompt) or "1"))
    for prompt in prompts:
        you = re.match(r"You are (\w+)", prompt)[1]
        assert "\n2. " in prompt and set(re.findall(r"(player_\d) is dealt", prompt)) == {you}


def test_it_asks_again_and_then_plays_at_random():
    agent = cardclash.TextAgent(lambda prompt: "1" if "last reply" in prompt else "Hmm.")
    tournament(agent)
    assert (
        agent.counts["replies"]
        == 2 * agent.counts["unreadable"]
        > 0
        == agent.counts["random_moves"]
    )
    mute = cardclash.TextAgent(lambda prompt: None, retries=1)
    with pytest.warns(cardclash.CardclashNote, match="could not be read"):
        assert tournament(mute)["forfeits"] == 0
    assert mute.counts["unreadable"] == 2 * mute.counts["random_moves"] > 0


def test_an_endpoint_that_keeps_failing_forfeits():
    agent = cardclash.TextAgent(lambda prompt: 1 / 0)
    assert "ZeroDivisionError" in tournament(agent)["first_forfeit"]["error"]


def test_several_requests_are_in_flight():
    asking, together = [], threading.Event()

    def ask(prompt):
        asking.append(prompt)
        if len(asking) > 1:
            together.set()
        assert together.wait(20)
        return "1"

    agent = cardclash.TextAgent(ask, retries=0, in_flight=4)
    assert tournament(agent, 16)["forfeits"] == 0 == agent.counts["errors"]


def test_the_example_plays_through_a_stand_in_endpoint():
    class StandIn(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_right = self.path == "/v1/chat/completions" and asked["model"] == "stand-in"
            self.send_response(200 if is_right else 404)
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": "Move: 1"}}]}).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, example = f"http://127.0.0.1:{server.server_port}/v1", "examples/language_model.py"
        out = run_python(ROOT / example, address, "stand-in", "combat", 6, no_proxy="127.0.0.1")
        server.shutdown()
    assert "adjusted score" in out and "'errors': 0" in out and "'replies': 0" not in out
