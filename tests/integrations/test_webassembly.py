"""Exported packages, in Node, Chromium and wasmtime. `benchmarks/webassembly` runs every id."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hosts import (
    BareModule,
    as_in_python,
    chromium,
    in_chromium,
    in_node,
    job_of,
    largest_difference,
    record,
    run_node,
    served,
)
from support import ROOT, run_command

import cardclash
from cardclash.agents.export.wasm.agent import require_exportable
from cardclash.agents.export.wasm.package import as_package
from cardclash.agents.spec import AgentSpec
from cardclash.agents.user_code import import_object
from cardclash.envs.combat import COMBAT
from cardclash.envs.contract import rule
from cardclash.envs.registry import set_up
from cardclash.play.web.schemas import PostedView

pytestmark = pytest.mark.xdist_group("webassembly")
EXAMPLE, STORED = ROOT / "examples" / "js", ROOT / "tests" / "compatibility" / "releases"
#: It pays amounts, has three seats and no legend, and uses what the shipped rules do not.
OWN_GAME = """
import math
from dataclasses import replace
import numpy as np
import pig
from cardclash.envs.contract import Array, Float, Int, Record, Records, rule

class Purse(Record):
    worth = Float()
    wide = Int(np.int64)

class State(pig.State):
    purses = Records(Purse, 4)

@rule
def from_seat(state, seat):
    return np.int8(seat), state.banked[seat:]

@rule
def apply(state, table, action, log):
    seat, later = from_seat(state, state.player)
    purse = state.purses[seat]
    for each in (later, state.banked[:2]):
        purse.worth += round(math.tanh(math.log(2 + seat)) * 1.5**action + math.sin(each[0]), 6)
    while purse.wide < 0:  # It never is, in a real game.
        purse.worth += 1
    purse.wide = 2**62 + state.steps
    pig.apply(state, table, action, log)

@rule
def payoff(state, table, seat):
    return state.banked[seat] - state.banked.sum() / table.players

AMOUNTS = {"payoff": payoff, "payoff_range": (-40, 40)}
GAME = replace(pig.PIG, name="purses", state=State, apply=apply, **AMOUNTS)
"""
PROGRAM = """import { load, type Action } from "cardclash-combat";

const cardclash = await load({ seed: 1 });
const game = cardclash.newGame({ seed: 7 });
while (!game.over) {
  const action: Action = game.player === 0 ? game.legalActions[0] : cardclash.agent.act(game);
  game.play(action);
}
const hits: number[] = game.view(0).state.hits;
const rounds = game.events(0).flatMap((each) => (each.kind === "round_begins" ? [each.round] : []));
// @ts-expect-error
const typo = () => game.play("stirke");
console.log(JSON.stringify([Math.max(...hits), rounds[0], game.payoffs.sort()]));
"""
WORKER = """const { load } = await import(`${location.origin}/index.js`);
const cardclash = await load();
const game = cardclash.newGame();
while (!game.over) game.play(cardclash.agent.act(game));
postMessage(game.payoffs.sort());
"""
ASK_WORKER = """(source) => new Promise((resolve, reject) => {
  const script = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(script, { type: "module" });
  [worker.onmessage, worker.onerror] = [({ data }) => resolve(data), reject];
})"""
REFUSALS = """
const game = cardclash.newGame({ seed: 7 });
for (let move = 0; move < 4; move++) game.play(game.legalActions[0]);
const { agent } = cardclash;
const snapshot = () => [game.save(), game.view(0), game.events("all"), agent.probabilities(game)];
const [before, save, view] = [snapshot(), game.save(), game.view()];
const illegal = cardclash.actions.find((name) => !game.legalActions.includes(name));
const withState = (changes) => () => agent.act({ ...view, state: { ...view.state, ...changes } });
const cases = [
  ...[illegal, "constructor", 99, -1, 0.5].map((each) => [() => game.play(each), /legal ones/]),
  [() => game.view(2), /seat is a number from 0 to 1/],
  [() => cardclash.newGame({ seed: -1 }), /a seed is/],
  [() => cardclash.newGame({ seed: 2 ** 60 }), /BigInt/],
  [() => cardclash.newGame({ hand_size: 3 }), /when it is exported/],
  [() => cardclash.restore(JSON.stringify(save).slice(0, -9)), /damaged/],
  [() => cardclash.restore({ ...save, seed: "8" }), /damaged/],
  [() => cardclash.restore({ ...save, actions: save.actions.slice(0, -1) }), /damaged/],
  [() => cardclash.restore({ ...save, format_version: 2 }), /format version 2/],
  [() => cardclash.restore(null), /a save is an object/],
  [() => cardclash.agent.act({ ...view, game: "podmobs-v0" }), /plays combat-v0/],
  [() => cardclash.agent.act({ ...view, options: { hand_size: 3 } }), /hand_size is 3/],
  [() => cardclash.agent.act({ ...view, legal_actions: [illegal] }), /no move is legal/],
  [() => cardclash.agent.act(game.view(1 - game.player)), /no move is legal/],
  [withState({ hits: [0] }), /state.hits takes a list of 2/],
  [withState({ phase: 300 }), /state.phase is of type int8/],
  [withState({ phaze: 0 }), /no field "phaze"/],
  [withState({ player: 5 }), /cannot arise/],
  [withState({ losers: 3 }), /cannot arise/],
  [withState({ hits: [0, 99] }), /its observation's hits is out of range/],
];
for (const [attempt, message] of cases) {
  assert.throws(attempt, CardclashError, String(message));
  assert.throws(attempt, message);
  assert.deepEqual(snapshot(), before);
}
assert.throws(() => game.play(illegal), IllegalActionError);
await assert.rejects(load({ wasm: "absent.wasm" }), /cannot load absent.wasm/);
"""


def export(folder, *words):
    code, out, errors = run_command("export", *words, "--wasm", folder)
    assert code == 0 and "npm package" in out, errors
    return folder


def run(program, *words, folder):
    path = shutil.which(program)
    assert path, "install Node.js and npm"
    command = [path, *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def install(folder, *packages):
    done = run(
        "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", *packages, folder=folder
    )
    assert done.returncode == 0, done.stderr


def assert_as_in_python(package, setup, agent, count):
    games = [record(setup, seed) for seed in (*range(count - 1), 2**63 - 1)]
    for game, found in zip(games, in_node(package, job_of(setup, games, count)), strict=True):
        assert found["digest"] == game.digest
        assert list(map(as_in_python, found["views"])) == [view.to_json() for view in game.seen]
        assert len(found["events"]) == len(game.events)
        assert not agent or largest_difference(agent, game.views, found["probabilities"]) < 1e-4
    return games, found


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The examples' folder, after the export that each of them asks for."""
    folder = tmp_path_factory.mktemp("examples")
    for name in ("index.html", "play.mjs", "package.json"):
        shutil.copy(EXAMPLE / name, folder)
    export(
        folder / "combat", "champion", "--game=combat", f"--onnx={folder}/combat.onnx", "--float32"
    )
    return folder


@pytest.fixture(scope="module")
def package(site):
    return site / "combat"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_three_hosts_play_the_games_of_python(package, browser):
    setup, agent = set_up("combat"), cardclash.load_agent("champion", "combat")
    games, last = assert_as_in_python(package, setup, agent, 10)
    digests, module = [game.digest for game in games], BareModule(package)
    assert [
        each["digest"] for each in in_chromium(browser, package, job_of(setup, games))
    ] == digests
    assert list(map(module.digest, games)) == digests
    assert last["events"][0] == {"kind": "round_begins", "seat": 0, "round": 1}
    assert last["events"][3]["action"] == setup.action_names[games[-1].actions[0]]
    assert [card["name"] for card in last["views"][0]["cards"]] == games[-1].seen[0].position()[
        "hand"
    ]
    assert sum(path.stat().st_size for path in package.iterdir()) < 300_000


def test_another_host_gets_moves_and_refusals(package):
    module, setup = BareModule(package), set_up("combat")
    agent, views = cardclash.load_agent("champion", setup), record(setup, 2).views[:-1]
    views += record(setup, 3).views[:-1]
    view = min(views, key=lambda each: agent.probabilities(each).max())
    chances = agent.probabilities(view)
    module.view[:] = view.states.view(np.uint8)
    assert module.call("take_view", view.seat) == 0
    assert np.array_equal(module.observation, view.observation)
    drawn = np.bincount([module.call("act", seed) for seed in range(1000)], minlength=len(chances))
    assert chances.max() < 0.9 and np.abs(drawn / 1000 - chances).max() < 0.06
    module.call("deal", 2)
    before, illegal = module.state.copy(), int(views[0].action_mask.argmin())
    assert [module.call("play", action) for action in (illegal, -1, 8)] == [1, 1, 1]
    assert module.call("look", 2) == 2 and np.array_equal(module.state, before)
    assert module.call("legal") == views[0].action_mask.sum() and module.call("status") == 0


def test_bad_input_throws_and_changes_nothing(package):
    run_node(package, REFUSALS)


def test_a_seat_gets_only_its_own_events(package):
    dealt = "[0, 1, 'all'].map((seat) => game.events(seat, 1).map((each) => each.seat))"
    assert run_node(package, f"const game = cardclash.newGame(); return {dealt}") == [
        [0],
        [1],
        [0, 1],
    ]


def test_a_save_of_the_first_format_opens(package):
    save = {"format_version": 1, "game": "combat-v0", "options": {}, "seed": "7"}
    save |= {"actions": ["strike", "take_hit", "pass"], "checksum": 2119043064}
    env = cardclash.make("combat")
    env.reset(seed=7)
    for action in save["actions"]:
        env.step(action)
    view = run_node(package, "return cardclash.restore(given).view()", save)
    assert as_in_python(view) == env.view().to_json()
    assert PostedView.model_validate(view).state == view["state"]


def test_stored_views_get_the_moves_that_python_gives(package):
    setup, agent = set_up("combat"), cardclash.load_agent("champion", "combat")
    views = record(setup, 5).views[:-1]
    asking = "return given.map((view) => cardclash.agent.probabilities(view))"
    found = run_node(package, asking, [view.to_json() for view in views])
    assert largest_difference(agent, views, found) < 1e-4
    old = [json.loads(path.read_bytes()) for path in STORED.glob("*/stored/views/view-combat.json")]
    old.append(old[-1] | {"legal_actions": old[-1]["legal_actions"][:1]})
    assert list(map(list, run_node(package, asking, old))) == [
        each["legal_actions"] for each in old
    ]


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("skill@30", {"max_steps": 12}),
        ("champion-v0@greedy", {}),
        ("skill@70", {"must_attack": False}),
    ],
)
def test_other_agents_and_options(tmp_path, package, spec, options):
    """Under the last options the dial is the heuristic's."""
    setup, words = set_up("combat", **options), [f"--option={k}={v}" for k, v in options.items()]
    other = export(shutil.copytree(package, tmp_path / "again"), spec, "--game=combat", *words)
    assert_as_in_python(other, setup, cardclash.load_agent(spec, setup), 4)
    if options:
        save = run_node(other, "return cardclash.newGame().save()")
        assert save["options"] == options
        run_node(
            package, f"assert.throws(() => cardclash.restore(given), /{min(options)} is/)", save
        )


def test_the_heuristic_drafts_for_an_agent_whose_game_flags_its_draft_with_a_rule(tmp_path):
    """Combat's first round stands in for a draft."""

    def first_round(states):
        return states["rounds"] == 1

    spec, setup = "skill@70+autodraft", set_up(replace(COMBAT, drafting=first_round))
    with pytest.raises(cardclash.CardclashError, match="`drafting` is Python code"):
        require_exportable(cardclash.load_agent(spec, setup), spec)
    rule(first_round)
    agent = cardclash.load_agent(spec, setup)
    for name, content in as_package(agent, spec, setup).items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_as_in_python(tmp_path, setup, agent, 4)


def test_a_save_holds_the_shipped_cards_that_it_was_played_with(package, tmp_path, monkeypatch):
    """Combat, which compiles quickly, stands in for a game whose cards a release rebalances."""
    cards, options = ["Strike"] * 20, type(set_up("combat").options)
    monkeypatch.setattr(options, "shipped_cards_in_use", lambda _: cards)
    program = "return cardclash.restore(cardclash.newGame().save()).save()"
    save = run_node(export(tmp_path, "champion", "--game=combat"), program)
    assert save["options"] == {"cards": cards}
    run_node(package, "assert.throws(() => cardclash.restore(given), /cards is not this/)", save)


def test_search_goes_by_the_view_alone_and_beats_random_play(tmp_path):
    program = """
        let total = 0;
        cardclash.agent.seed(0);
        for (let seed = 0; seed < 200; seed++) {
          const [game, seat] = [cardclash.newGame({ seed }), seed % 2];
          for (let move = seed; !game.over; move = (move * 75 + 74) % 65537) {
            const { legalActions: legal, player } = game;
            const chances = (given) => cardclash.agent.probabilities(given);
            if (seed < 10) assert.deepEqual(chances(game), chances(game.view()));
            game.play(player === seat ? cardclash.agent.act(game) : legal[move % legal.length]);
          }
          total += game.payoffs[seat];
        }
        return total / 200;
    """
    assert run_node(export(tmp_path, "search@50", "--game=combat"), program) > 0.1


def test_a_card_network_plays_podmobs_with_drawn_cards(tmp_path):
    options = {"players": 4, "card_seeds": f"{2**62}..{2**62 + 99}", "max_rounds": 2}
    setup, words = (
        set_up("podmobs_open", **options),
        [f"--option={k}={v}" for k, v in options.items()],
    )
    package = export(tmp_path, "champion-v2", "--game=podmobs_open", *words)
    games, last = assert_as_in_python(package, setup, cardclash.load_agent("champion-v2", setup), 2)
    mobs = setup.options_in(games[-1].state).card_set.mobs
    assert [card["name"] for card in last["views"][0]["cards"]] == [mob.name for mob in mobs]
    assert last["events"][0] == {
        "kind": "drafted",
        "seat": 0,
        "mob": mobs[games[-1].actions[0]].name,
    }
    # With every ability discarded, a redeal would look for one for ever.
    view = games[0].views[-2].to_json()
    view["state"] |= {"discarded": -1, "drawn": last["views"][0]["state"]["drawn"]}
    run_node(package, "assert.throws(() => cardclash.agent.act(given), /rules fail on it/)", view)


def test_a_solver_gives_way_to_the_next_sound_player():
    setup, champion = set_up("dice_duel", hp=7), AgentSpec("champion")
    assert champion.resolve(setup).name == "optimal"
    assert champion.resolve(setup, barred=["optimal"]).name == "champion-v1"


def test_a_users_own_game(tmp_path, own_registry):
    (tmp_path / "purses.py").write_text(OWN_GAME)
    game = f"{tmp_path / 'purses.py'}:GAME"
    package = export(tmp_path / "out", "random", f"--game={game}", "--option=players=3")
    setup = set_up(import_object(game), players=3)
    games, last = assert_as_in_python(package, setup, cardclash.load_agent("random", setup), 3)
    assert last["events"][0] == {
        "kind": 0,
        "seat": 0,
        "a": games[-1].events[0].a,
        "b": 0,
        "c": 0,
        "d": 0,
    }
    assert last["views"][1]["state"]["purses"][0]["wide"] == str(2**62)
    assert run_node(package, "return cardclash.agent.act(given)", last["views"][0]) == "roll"

    program = """
        const game = cardclash.newGame({ seed: 1 });
        while (game.legalActions.length < 2) game.play("roll");
        const [view, before] = [game.view(), cardclash.agent.probabilities(game)];
        view.state.purses[view.seat].wide = -1;
        assert.throws(() => cardclash.agent.act(view), /the rules fail on it/);
        assert.deepEqual(cardclash.agent.probabilities(game.view()), before);
    """
    run_node(export(package, "search@20", f"--game={game}", "--option=players=3"), program)


def test_a_rule_that_needs_python_is_refused():
    @rule
    def talkative(state, table, seat, out):
        print(seat)

    setup = set_up(replace(set_up("combat").game, observe=talkative))
    with pytest.raises(cardclash.CardclashError, match="as `print` does"):
        as_package(cardclash.load_agent("random", setup), "random", setup)


def test_a_strict_typescript_program_plays_a_game(package, tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "main.ts").write_text(PROGRAM)
    install(tmp_path, "--install-links", package, "typescript@7.1.2")
    checked = run("npx", "tsc", "--strict", "--module", "nodenext", "main.ts", folder=tmp_path)
    assert checked.returncode == 0, checked.stdout
    assert json.loads(run("node", "main.js", folder=tmp_path).stdout) == [3, 1, [-1, 1]]


def test_a_worker_plays_a_game(package, browser):
    with served(package) as address, browser.new_page() as page:
        page.goto(address)
        assert page.evaluate(ASK_WORKER, WORKER) == [-1, 1]


@pytest.mark.parametrize("as_file", [False, True], ids=["hosted", "as a file"])
def test_the_example_page(site, browser, as_file):
    with served(site) as address, browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script("const wait = setTimeout; window.setTimeout = (call) => wait(call)")
        page.goto((site / "index.html").as_uri() if as_file else address)
        if as_file:
            page.set_input_files("#folder", site / "combat")
        page.wait_for_selector("#moves button")
        assert page.locator("#hand .card").count() == page.locator("#their-hand .back").count() == 5
        page.evaluate("setInterval(() => document.querySelector('#moves button')?.click(), 1)")
        ending = page.locator("#status", has_text="You lose.").or_(page.get_by_text("You win!"))
        assert ending.inner_text() and "hit 3 of 3" in (log := page.inner_text("#log"))
        if not as_file:
            page.reload()
            assert ending.inner_text() and page.inner_text("#log") == log
        assert errors == []


def test_the_onnx_example_checks_its_vectors_and_plays(site):
    install(site)
    played = run("node", "play.mjs", "combat.onnx", folder=site)
    assert played.returncode == 0, played.stderr
    assert "150 test vectors for 2 players" in played.stdout and "Payoffs" in played.stdout
    description = json.loads((site / "combat.json").read_bytes())
    description["test_vectors"][-1]["observation"][0] += 2e-4
    description["test_vectors"][-1]["probabilities"][0] += 2e-4
    (site / "combat.json").write_text(json.dumps(description))
    played = run("node", "play.mjs", "combat.onnx", folder=site)
    assert played.returncode == 1 and "Payoffs" not in played.stdout
    for name in (description["columns"][0]["name"], "strike"):
        assert f"Test vector 149: {name} is" in played.stderr


def test_what_cannot_be_exported_says_why(tmp_path):
    (tmp_path / "mine").mkdir()
    (own := tmp_path / "mine" / "package.json").write_text('{"name": "mine"}')
    new, strategy = tmp_path / "new", f"{ROOT / 'examples' / 'own_strategy.py'}:save_dodges"
    for words, cause in [
        (["champion+search", "--wasm", new], "written in NumPy"),
        (["master", "--wasm", new], "master, which is optimal here, cannot be exported"),
        ([strategy, "--wasm", new], "it is Python code"),
        (["champion", "--wasm", own.parent], "which no export wrote"),
        (["champion", "--wasm", own], "takes a folder"),
        (["champion", "--wasm", new, "--float32"], "for an ONNX model"),
        (["champion"], "--wasm DIR"),
    ]:
        code, _, errors = run_command("export", "--game=combat", *words)
        assert code == 2 and cause in errors
    assert list(tmp_path.glob("**/*")) == [own.parent, own] and "mine" in own.read_text()
