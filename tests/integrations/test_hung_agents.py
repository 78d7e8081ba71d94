"""Real processes with agents that hang or draw from torch."""

import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from support import run_python

import cardclash

HANGS = """
import pathlib, tempfile, threading

def play(view):
    tempfile.mkstemp(".called", dir=pathlib.Path(__file__).parent)
    threading.Event().wait()
"""
DRAWS_FROM_TORCH = """
import sys
import cardclash

def play(view):
    import torch
    return torch.multinomial(torch.tensor(view.action_mask).float(), 1).item()

def pairs():
    return cardclash.evaluate("combat", [play, "random"], 32, exact=False).pairs

cardclash.evaluate("combat", ["easy", "random"], 2, exact=False)
assert "torch" not in sys.modules
first = pairs()
import torch
state = torch.manual_seed(5).get_state()
print(first == pairs(), torch.equal(state, torch.get_rng_state()))
"""


def test_agents_that_draw_from_torch_repeat_even_if_they_import_it_late():
    assert run_python("-c", DRAWS_FROM_TORCH) == "True True\n"


def test_hung_agents_hold_up_neither_other_requests_nor_ctrl_c(tmp_path):
    (tmp_path / "hangs.py").write_text(HANGS)
    words = ["serve", "combat", "--port=0", f"--agent=hangs={tmp_path}/hangs.py:play"]
    command = [sys.executable, "-m", "cardclash", *words, "--move-time=3600"]
    env = cardclash.make("combat")
    env.reset(seed=0)
    view = env.view().to_json()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with ThreadPoolExecutor(7) as pool, subprocess.Popen(command, **pipes) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]

            def post(path, body):
                url = f"{address}/api/{path}"
                return httpx.post(url, json=body, timeout=120, trust_env=False).status_code

            game = {"game": "combat", "players": ["hangs", "human"]}
            stuck = [pool.submit(post, "games", game) for _ in range(6)]
            stuck.append(pool.submit(post, "move?agent=hangs", view))
            deadline = time.monotonic() + 120
            while len(list(tmp_path.glob("*.called"))) < 5:  # Four games, and the posted view.
                assert time.monotonic() < deadline
                time.sleep(0.1)
            assert post("move?agent=champion", view) == post("move?agent=heuristic", view) == 200
            assert post("games", game | {"players": ["heuristic", "human"]}) == 201
            assert not any(request.done() for request in stuck)
            assert any("Waiting for hangs" in line for line in server.stderr)
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=60)[1]
            assert {request.result() for request in stuck} == {503}
        finally:
            server.kill()
