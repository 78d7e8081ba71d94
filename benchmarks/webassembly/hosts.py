"""Games that Python has played, played again by a package in Node, Chromium and wasmtime."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import wasmtime
from playwright.sync_api import sync_playwright

from cardclash.envs.contract import Event
from cardclash.envs.engine.one_game import OneGame
from cardclash.envs.engine.setup import Setup
from cardclash.envs.engine.view import View
from cardclash.envs.protocol import Agent

REPLAY = Path(__file__).with_name("replay.mjs")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
IN_CHROMIUM = """async ([source, job]) => {
  const script = new Blob([source], { type: "text/javascript" });
  const { replay } = await import(URL.createObjectURL(script));
  const { load } = await import("/index.js");
  const wasm = await (await fetch("/cardclash.wasm")).arrayBuffer();
  return JSON.stringify(await replay(await load(), wasm, job));
}"""


@dataclass
class Recorded:
    """A game. Its digest covers each state, view, event, observation, mask and payoff."""

    seed: int
    actions: list[int] = field(default_factory=list)
    digest: str = ""
    #: The mover's, at each position.
    views: list[View] = field(default_factory=list)
    #: Each seat's in turn.
    seen: list[View] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    state: Any = None


def record(setup: Setup, seed: int, agent: Agent | None = None, detailed: bool = True) -> Recorded:
    """Without an agent the moves are random."""
    game, found, digest = OneGame.dealt(setup, seed), Recorded(seed), hashlib.sha256()
    games, rng = game.games, np.random.default_rng(seed)
    payoffs, log = np.zeros(setup.players, np.float32), games.log.logs[0]
    while True:
        view, events = game.view(game.mover), log["events"][: log["count"]]
        for part in (games.states, view.states, events, view.observation, view.masks, payoffs):
            digest.update(part.view(np.uint8))
        found.views.append(view)
        if detailed:
            found.seen.append(game.view(len(found.seen) % setup.players))
            found.events += map(Event, events.copy())
        games.log.clear()
        if not len(legal := np.flatnonzero(view.action_mask)):
            found.digest, found.state = digest.hexdigest(), games.states[0]
            return found
        found.actions.append(int(agent.act(view) if agent else legal[rng.integers(len(legal))]))
        if game.play(found.actions[-1]):
            payoffs += np.float32(game.settle()[1])


def job_of(setup: Setup, games: Iterable[Recorded], detailed: int = 0) -> dict[str, Any]:
    listed = [{"seed": str(game.seed), "actions": game.actions} for game in games]
    return {"games": listed, "detailed": detailed, "state_size": setup.state_type.dtype.itemsize}


def run_node(package: Path, program: str, given: Any = None, *flags: str) -> Any:
    """What the body of an async function returns. It has `cardclash`, `given` and `cpu()`."""
    source = f"""
        import assert from "node:assert/strict";
        import {{ readFileSync }} from "node:fs";
        import {{ probabilitiesIn, replay }} from {json.dumps(REPLAY.as_uri())};
        import {{ CardclashError, IllegalActionError, load }} from "./index.js";
        const given = JSON.parse(readFileSync(0, "utf8"));
        const seconds = ({{ user, system }}) => (user + system) / 1e6;
        const cpu = () => seconds(process.cpuUsage());
        const began = cpu();
        const cardclash = await load();
        const loading = cpu() - began;
        console.log(JSON.stringify(await (async () => {{ {program} }})() ?? null));
    """
    done = subprocess.run(
        [shutil.which("node") or "node", *flags, "--input-type=module", "--eval", source],
        cwd=package,
        input=json.dumps(given),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def in_node(package: Path, job: dict[str, Any]) -> Any:
    return run_node(package, 'return replay(cardclash, readFileSync("cardclash.wasm"), given)', job)


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The folder's files on a free port of loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Any]:
    installed = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium")))
    path = os.environ.get("CHROMIUM") or next(installed, None)
    assert path, "install chromium-headless-shell, or set CHROMIUM to the browser's path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def in_chromium(browser: Any, package: Path, job: dict[str, Any]) -> Any:
    with served(package) as address, browser.new_page() as page:
        page.goto(address)
        return json.loads(page.evaluate(IN_CHROMIUM, [REPLAY.read_text(encoding="utf-8"), job]))


class BareModule:
    """A module under wasmtime. It knows only what `docs/webassembly/` says."""

    def __init__(self, package: Path) -> None:
        self.store = wasmtime.Store()
        module = wasmtime.Module.from_file(self.store.engine, str(package / "cardclash.wasm"))
        self.exports: Any = wasmtime.Instance(self.store, module, []).exports(self.store)
        self.memory = np.frombuffer(self.exports["memory"].get_buffer_ptr(self.store), np.uint8)
        self.about = json.loads(self.memory[self.call("about") :].tobytes().partition(b"\0")[0])
        size, actions = self.about["state"]["size"], len(self.about["actions"])
        self.state, self.view = self.array("state", size), self.array("view", size)
        self.events, self.mask = self.array("events", 8 + 20 * 1024), self.array("mask", actions)
        self.observation = self.array("observation", self.about["observation"]["size"], np.float32)
        self.payoffs = self.array("payoffs", self.about["players"], np.float32)
        self.probabilities = self.array("probabilities", actions, np.float32)

    def call(self, name: str, *numbers: int) -> int:
        return int(self.exports[name](self.store, *numbers))

    def array(self, name: str, count: int, kind: Any = np.uint8) -> Any:
        return np.frombuffer(self.memory, kind, count, self.exports[name].value(self.store))

    def digest(self, game: Recorded) -> str:
        digest = hashlib.sha256()
        self.call("deal", game.seed)
        for action in (*game.actions, None):
            self.call("look", self.call("player"))
            events = self.events[8 : 8 + 20 * self.events[4:8].view(np.int32).item()]
            for part in (self.state, self.view, events, self.observation, self.mask, self.payoffs):
                digest.update(part)
            if action is not None and self.call("play", action):
                return f"{action} is refused"
        return digest.hexdigest()


def largest_difference(agent: Any, views: list[View], named: list[dict[str, float]]) -> float:
    """Between an agent's probabilities in Python, and those that JavaScript gave by name."""
    assert [list(each) for each in named] == [view.legal_actions for view in views]
    found = [[each.get(name, 0) for name in views[0].setup.action_names] for each in named]
    return float(np.abs(np.array([agent.probabilities(view) for view in views]) - found).max())


def as_in_python(view: dict[str, Any]) -> dict[str, Any]:
    """Without what a package adds, and with the integers that it writes as digits."""

    def exact(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: exact(each) for name, each in value.items()}
        return (
            list(map(exact, value))
            if isinstance(value, list)
            else int(value)
            if isinstance(value, str)
            else value
        )

    kept = {name: each for name, each in view.items() if name not in ("phase", "cards")}
    return kept | {"state": exact(view["state"])}
