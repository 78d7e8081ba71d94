"""Checks of the rules themselves, under random play."""

import json
from itertools import islice
from typing import Any

import numpy as np

from ..envs.engine.actions import sample_legal
from ..envs.engine.games import Games
from ..envs.engine.rendering import pixels, scene_of
from ..envs.engine.setup import Setup
from ..envs.engine.view import View
from ..factories import make, make_batch
from .support import play_out, random_positions, require, same

AUDITED_STATES = 400
PLAIN_GAMES, PLAIN_MOVES = 4, 30


def check_declarations(setup: Setup) -> None:
    """Actions have distinct names, and the options survive JSON, as checkpoints need."""
    require(len(setup.action_ids) == len(setup.action_names), "two actions share a name")
    unknown = set(setup.game.hidden) - set(setup.state_type.slots)
    require(not unknown, f"`hidden` names no field of the state: {unknown}")
    reread = Setup.of(setup.game, **json.loads(json.dumps(setup.options_json)))
    require(same(reread.tables, setup.tables), "the options change on their way through JSON")


def check_plain_python(setup: Setup) -> None:
    """No index leaves its array, and no number its field. Compiled code would not notice.

    The seed decides the whole game, too, as every later check assumes.
    """
    plain, plays = Setup(setup.game, setup.options, compiled=False), []
    for _ in range(2):
        plays.append(b"")
        for games in islice(random_positions(plain, PLAIN_GAMES), PLAIN_MOVES):
            View.of(games).sample_worlds(1, seed=0)
            games.settle(games.rows)
            plays[-1] += games.states.tobytes()
    require(
        plays[0] == plays[1],
        "the same seeds and moves gave different games: a rule must draw with `below(state, n)`, "
        "never from `random` or `numpy.random`",
    )


def check_observations(setup: Setup) -> None:
    """Every seat's observation stays in bounds, and only the mover has legal actions."""
    layout, tables = setup.layout, setup.tables.copy()
    for games in random_positions(setup, 64):
        before = games.states.copy()
        for seat in range(setup.players):
            observations, masks = games.observe(games.rows, np.full(len(games.rows), seat))
            inside: Any = ((layout.low <= observations) & (observations <= layout.high)).all(axis=0)
            for name, where in layout.slices.items():
                require(inside[where].all(), f"the observation field {name} leaves its bounds")
            to_move = (games.player == seat) & (games.states["status"] == 0)
            require(same(masks.any(axis=1), to_move), "only the mover may have legal actions")
            require(np.isin(masks, (0, 1)).all(), "a mask holds more than zeros and ones")
        require(same(before, games.states), "`observe` or `legal` changes the state")
        put_out = games.states["losers"] >> games.player & 1
        require(not (put_out & (games.states["status"] == 0)).any(), "a loser is asked to move")
    require(same(tables, setup.tables), "a rule changes the table")


def check_state(setup: Setup, record: Any, cards: Any, when: str) -> None:
    state = setup.state_type(record)
    require(setup.game.cards(state, setup.table) == cards, f"cards are not conserved {when}")
    for problem in setup.game.audit(state, setup.table):
        require(False, f"{when}, {problem}")


def check_cards_conserved(setup: Setup) -> None:
    """No move makes or loses a card, or fails the game's own audit."""
    positions = np.stack([games.states.copy() for games in random_positions(setup, 4)])
    stride = positions.size // AUDITED_STATES + 1
    for game in positions.T:
        cards = setup.game.cards(setup.state_type(game[0]), setup.table)
        for record in [*game[::stride], game[-1]]:
            check_state(setup, record, cards, f"after {record['steps']} moves")


def check_zero_sum(setup: Setup) -> None:
    """Each seat is paid once, as it leaves, and a game's rewards sum to zero."""
    batch, rng = make_batch(setup, 256, seed=0, auto_reset=False), np.random.default_rng(0)
    turn = batch.reset()
    totals = np.zeros_like(turn.rewards)
    while not turn.out.all():
        was_out = turn.out.copy()
        turn = batch.step(sample_legal(turn.action_mask, rng))
        require(not turn.rewards[was_out | ~turn.out].any(), "a seat is paid out of turn")
        totals += turn.rewards
    worst, best = setup.payoff_range
    slack = 1e-6 * max(best, -worst)
    require(np.allclose(totals.sum(axis=1), 0, atol=slack), "rewards do not sum to zero")
    inside = worst - slack <= totals.min() and totals.max() <= best + slack
    require(inside, f"payoffs run from {totals.min():g} to {totals.max():g}, beyond payoff_range")


def check_truncation(setup: Setup) -> None:
    """`max_steps` cuts a game short as a draw."""
    env = make(setup.with_options(max_steps=1))
    env.reset(seed=0)
    env.step(env.view().legal_actions[0])
    require(all(env.truncations.values()) or all(env.terminations.values()), "max_steps is ignored")
    rewards = play_out(env)[1]
    require(
        abs(sum(rewards.values())) < 1e-6 * setup.payoff_range[1],
        "a truncated game is not zero-sum",
    )


def check_text(setup: Setup) -> None:
    """Every position can be rendered and every event narrated, and views convert to JSON."""
    for seed in range(3):
        env = make(setup, render_mode="ansi", render_seat="all" if seed else None)
        env.reset(seed=seed)
        while env.agents:
            require(env.render(), "the render is empty")
            require(env.state() in env.state_space, "state() leaves its space")
            play_out(env, limit=1 + 3 * seed)
        json.dumps(env.view(0).to_json())
        lines = env.narrate("all")
        require(lines and all(isinstance(line, str) and line for line in lines), "no narration")


def check_scenes(setup: Setup) -> None:
    """A person can make every legal move, by clicking cards that are on the table."""
    for games in random_positions(setup, 1):
        seat = games.player.item()
        legal = np.flatnonzero(games.observe(games.rows, games.player)[1][0]).tolist()
        scene = scene_of(games, 0, seat, legal)
        require([move.action for move in scene.moves] == legal, "the scene has other moves")
        zones = [*scene.centre, *(zone for side in scene.sides for zone in side.zones)]
        shown = {face.id for zone in zones for face in zone.cards if face.title}
        clicked = [tuple(move.clicks) for move in scene.moves if move.clicks]
        require(len(set(clicked)) == len(clicked), "two moves take the same clicks")
        for clicks in clicked:
            require(shown.issuperset(clicks), f"the cards {clicks} are not on the table")
            for count in range(1, len(clicks)):
                require(clicks[:count] not in clicked, f"{clicks[count - 1]} means two things")
        json.dumps(scene, default=vars)
    frame = pixels(games, 0, None)
    require(frame.dtype == np.uint8 and frame.ndim == 3 and frame.std() > 0, "the picture is blank")


def check_staging(setup: Setup) -> None:
    """Every move can be played out an event at a time, and a half-made one has used no chance."""
    games, rng, game = Games(setup, 1, recording=True), np.random.default_rng(0), setup.game
    if not (game.stage or game.half_made):
        return
    games.start(games.rows, games.rows)
    seats, options = [None, setup.players - 1], setup.options_in(games.states[0])
    while not games.states["status"][0]:
        scenes = [(scene_of(games, 0, seat), games.log.count(seat)) for seat in seats]
        before, mask = games.states.copy(), games.observe(games.rows, games.player)[1]
        games.advance(games.rows, sample_legal(mask, rng))
        goes_on = games.player[0] == before["player"][0] and not games.states["status"][0]
        if game.half_made and goes_on and game.half_made(games.states)[0]:
            unrolled = same(before["generator"], games.states["generator"])
            require(unrolled, "a move that has used chance counts as half-made")
        if game.stage is None:
            continue
        for seat, (scene, told) in zip(seats, scenes, strict=True):
            after = scene_of(games, 0, seat)
            for event in games.log.events(seat, told):
                scene = game.stage(scene, event, options, after) or scene
                json.dumps(scene, default=vars)
