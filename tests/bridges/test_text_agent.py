"""Views in words, and agents that are asked in words."""

import json
import re
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace

import pytest
from support import ROOT

import cardclash
from cardclash.agents import text
from cardclash.agents.replies import read_reply, text_of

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
        ("Move: 1\n\nThis move is safer than Commit Riftfang.", "fight"),
        ("Move: 1\nAlternative move: 2\nTheir likely move: 3", "fight"),
        ("Move: 1. Fight with a spell would waste a disc", "fight"),
        ("Move: 1 (2 discs are left)\nConfidence:\n3", "fight"),
        ("Move: Fight, to keep Riftfang", "fight"),
        ("Move: 1\nWait, they hold a spell.\nMove: 3", "commit_7"),
        ("### My move: option 2 (Fight with a spell)\n1. It wins ties", "fight_with_spell"),
        ("1\n\nCommit Riftfang (3) is riskier.", "fight"),
        ("1. Fight: weak\n2. Fight with a spell: strong\n\n2", "fight_with_spell"),
        ("1. They are ahead.\n2. So I choose Fight.", "fight"),
        ("I think the best move is 3 because it is cheap", "commit_7"),
        ("2 looks bad, so $\\boxed{3}$", "commit_7"),
        ("<answer>1</answer>", "fight"),
        ('{"why": "I play 2, and lose", "best_move": "commit_7"}', "commit_7"),
        ("Move: 2 perhaps</think>1", "fight"),
        ("Move: 1<thinking>Move: 2</thinking>", "fight"),
        ("[THINK]Move: 2[/THINK]Fight", "fight"),
        ("◁think▷Move: 2◁/think▷Fight", "fight"),
        ("<|channel|>analysis<|message|>Move: 2<|end|><|channel|>final<|message|>1", "fight"),
        ("Thinking...\nMove: 2\n...done thinking.\n\n1", "fight"),
        ("<think>Move: 2", None),
        ("<think>" + "Hmm. " * 5000 + "Move: 2", None),
        ("<|channel|>analysis<|message|>Move: 2", None),
        ("If I Fight now, they may", None),
        ("I will save Commit Riftfang (3).", None),
        ("I play Fight. They answer, so Commit Riftfang (3) is better.", None),
        ("Fight: too weak here", None),
        ("1. Fight\n2. Fight with a spell", None),
        ("Move: 1\nActually, the spell is better.", None),
        ("Move: 1 (Fight with a spell)", None),
        ("Move: 1 or 2", None),
        ("Move: 2, 3", None),
        ("I play Fight, but they may", None),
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


@pytest.mark.parametrize(
    "reply",
    [
        [{"type": "thinking", "thinking": [{"text": "Move: 2"}]}, {"type": "text", "text": "1"}],
        [SimpleNamespace(text="Move: 2", thought=True), SimpleNamespace(text="1", thought=None)],
        SimpleNamespace(content="1", reasoning_content="Move: 2"),
        {"move": 1},
        1,
    ],
)
def test_a_reply_may_come_in_parts(reply):
    assert text_of(reply).strip() == "1"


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
    mute = cardclash.TextAgent(lambda prompt: "", retries=1)
    with pytest.warns(cardclash.CardclashNote, match="could not be read"):
        assert tournament(mute)["forfeits"] == 0
    assert mute.counts["unreadable"] == 2 * mute.counts["random_moves"] > 0


@pytest.fixture
def pauses(monkeypatch):
    paused = []
    monkeypatch.setattr(text, "time", SimpleNamespace(sleep=paused.append))
    return paused


def test_an_error_is_tried_again_after_a_pause(pauses):
    calls = count()
    agent = cardclash.TextAgent(lambda prompt: 1 / 0 if next(calls) < 2 else "1")
    assert tournament(agent)["forfeits"] == 0 == agent.counts["random_moves"]
    assert pauses == [2, 4] and agent.counts["errors"] == 2


@pytest.mark.parametrize(
    ("fail", "words"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: sys.exit("no key"), "no key"),
        (lambda: None, "not None"),
        (lambda: {"error": {"message": "over quota"}}, "over quota"),
    ],
)
def test_a_service_that_stays_down_stops_the_games_and_loses_none(pauses, fail, words):
    calls = count()
    agent = cardclash.TextAgent(lambda prompt: "1" if next(calls) < 150 else fail(), in_flight=2)
    with pytest.raises(cardclash.ServiceError, match=words) as stopped:
        tournament(agent, 400)
    kept = stopped.value.partial_result
    assert kept.games_played and kept.agents[0]["forfeits"] == 0 == agent.counts["random_moves"]


@pytest.mark.parametrize("in_a_mix", [False, True])
def test_a_late_reply_is_no_forfeit(in_a_mix):
    stopped = threading.Event()
    agent = cardclash.TextAgent(lambda prompt: stopped.wait(20) and "1")
    agent = [agent] if in_a_mix else agent
    with pytest.raises(cardclash.ServiceError, match="move time"):
        cardclash.evaluate("combat", [agent, "random"], 2, exact=False, move_time=0.05)
    stopped.set()


def test_several_requests_are_in_flight():
    asking, together = [], threading.Event()

    def ask(prompt):
        asking.append(prompt)
        if len(asking) > 1:
            together.set()
        assert together.wait(20)
        return "1"

    agent = cardclash.TextAgent(ask, retries=0, in_flight=4)
    cardclash.make_vector("combat", 8, agent, seat=1).reset(seed=0)
    assert agent.counts["replies"] > 1 and agent.counts["errors"] == 0


def says(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


@pytest.fixture
def run_example(monkeypatch):
    """Against a server whose `answer` to the request of each number is a status and a body."""

    def run(answer, games):
        numbers = count()

        class StandIn(BaseHTTPRequestHandler):
            def do_POST(self):
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                is_right = self.path == "/v1/chat/completions" and asked["model"] == "stand-in"
                status, body = answer(next(numbers)) if is_right else (404, {})
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After", "0.01")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}/v1"
            monkeypatch.setattr(sys, "argv", ["", address, "stand-in", "combat", str(games)])
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            monkeypatch.delenv("OPENAI_API_KEY", raising=False)
            try:
                return runpy.run_path(ROOT / "examples/language_model.py")["agent"].counts
            finally:
                server.shutdown()

    return run


def test_the_example_outlasts_a_busy_server_and_a_reply_that_was_cut_off(run_example, capsys):
    trouble = {0: (429, {}), 1: (503, {}), 2: says("Move: 2", "length"), 3: says(None)}
    parts = says([{"type": "text", "text": "Move: 1"}])
    counts = run_example(lambda number: trouble.get(number, parts), 4)
    assert (counts["errors"], counts["unreadable"], counts["random_moves"]) == (0, 2, 0)
    assert counts["replies"] > 2 and "adjusted score" in capsys.readouterr().out


@pytest.mark.parametrize("status", [200, 503])
def test_the_example_shows_its_finished_games_and_the_servers_words(
    run_example, capsys, pauses, status
):
    down = status, {"error": {"message": "no GPU is free"}}
    with pytest.raises(SystemExit, match="no GPU is free"):
        run_example(lambda number: says("Move: 1") if number < 60 else down, 400)
    out = capsys.readouterr().out
    assert "adjusted score" in out and "forfeit" not in out
