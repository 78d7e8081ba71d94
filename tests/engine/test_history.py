"""`history=N`: each seat's last events, which must be those of `env.events(seat)`."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

import cardclash
from cardclash import CardclashError
from cardclash.envs.engine.games import bytes_per_game


def told(env, seat, size):
    rows = [[e.kind, e.seat, e.a, e.b, e.c, e.d] for e in env.events(seat)][-size:]
    return rows + [[0] * 6] * (size - len(rows)), len(rows)


def shown(holder, *place):
    return holder.history[place].tolist(), np.asarray(holder.history_length)[place]


@pytest.mark.parametrize(
    ("game", "size", "options"),
    [
        ("combat", 64, {}),
        ("combat", 33, {"hits_to_lose": 1}),
        *((game, 5, {"compiled": False, "max_steps": 45}) for game in cardclash.games()),
        ("podmobs", 1, {"compiled": False, "max_steps": 45, "players": 3}),
    ],
)
def test_a_batch_shows_what_each_seat_saw(game, size, options):
    count = 2 if "compiled" in options else 9
    batch = cardclash.make_batch(game, count, seed=0, history=size, **options)
    turn, envs = batch.reset(), [cardclash.make(game, **options) for _ in range(count)]
    for env, seed in zip(envs, turn.seed.tolist(), strict=True):
        env.reset(seed=seed)
    restarts = longest = 0
    for step in range(60):
        seat = step % batch.setup.players
        view = batch.view(seat)
        for row, env in enumerate(envs):
            assert shown(turn, row) == told(env, turn.player.item(row), size)
            assert shown(view, row) == told(env, seat, size)
        longest = max(longest, turn.history_length.max())
        turn.history[:] = turn.history_length[:] = 9  # It must not reach the games.
        actions = batch.sample_actions()
        turn = batch.step(actions)
        for row, env in enumerate(envs):
            env.step(actions.item(row))
            if turn.out[row].all():
                restarts += 1
                env.reset(seed=turn.seed.item(row))
    assert restarts and (longest == size or "hits_to_lose" in options)


def test_copies_and_resets_take_their_histories_along():
    batch = cardclash.make_batch("combat", 4, seed=0, history=64)
    first = batch.reset().history.copy()
    assert all(isinstance(each, np.ndarray) for each in vars(batch.turn).values())
    kept = copy.deepcopy(batch.turn), pickle.loads(pickle.dumps(batch.turn))
    for _ in range(3):
        batch.step(batch.sample_actions())
    assert all(np.array_equal(each.history, first) for each in kept)
    twins = [batch.clone(), copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))]
    actions = batch.sample_actions()
    later = batch.step(actions).history.copy()
    assert all(np.array_equal(twin.step(actions).history, later) for twin in twins)
    assert np.array_equal(batch.clone([2, 2]).turn.history, later[[2, 2]])
    again = batch.reset([1], seed=[batch.turn.seed[1]]).history
    assert np.array_equal(again, [later[0], first[1], later[2], later[3]])


def test_the_pettingzoo_env_observes_it():
    env = cardclash.make("combat", history=4)
    env.reset(seed=0)
    for player in env.possible_agents:
        seen = env.observe(player)
        assert seen in env.observation_space(player)
        assert (seen["history"].tolist(), seen["history_length"][0]) == told(env, player, 4)
        assert shown(env.view(player)) == told(env, player, 4)
        assert shown(env.view(player, history=2)) == told(env, player, 2)


def test_the_envs_for_one_learner_observe_it_through_folded_moves_and_restarts():
    """The recording env reads its whole log, and the others their rings."""
    asked = {"opponent": "heuristic", "history": 40}

    def single(**more):
        return cardclash.make_single("combat", **asked, **more)

    mode = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
    envs = [
        cardclash.make_vector("combat", 2, **asked, **mode),
        gymnasium.vector.SyncVectorEnv([single, lambda: single(render_mode="ansi")], **mode),
    ]
    answers, endings = [env.reset(seed=[3, 4]) for env in envs], 0
    for _ in range(40):
        (ours, *_, info), (theirs, *_, other) = answers
        assert ours in envs[0].observation_space
        np.testing.assert_equal(ours, dict(theirs))
        np.testing.assert_equal(list(info.get("final_obs", ())), list(other.get("final_obs", ())))
        np.testing.assert_equal(envs[0].view().history, ours["history"])
        endings += "final_obs" in info
        answers = [env.step(info["action_mask"].argmax(axis=1)) for env in envs]
    assert endings


def test_each_agent_gets_as_many_events_as_it_asks_for():
    def reading(size):
        def agent(view):
            assert view.history.shape == (size, 6) and view.history_length >= 2
            return view.legal_actions[0]

        agent.needs_events = size
        return agent

    agents = {"few": reading(3), "many": reading(64), "mixed": [reading(2), reading(50)]}
    result = cardclash.evaluate("combat", agents, 8, exact=False)
    assert [each["forfeits"] for each in result.agents] == [0, 0, 0]
    batch = cardclash.make_batch("combat", 2, seed=0, history=64)
    batch.reset()
    whole = batch.view()
    for size in (3, 40):
        length = min(size, whole.history_length[0])
        kept = whole.history[0, : whole.history_length[0]][-length:].tolist()
        assert shown(whole.with_last(size), 0) == (kept + [[0] * 6] * (size - length), length)


def test_what_is_not_kept_is_refused_with_the_remedy():
    batch = cardclash.make_batch("combat", 2, seed=0)
    for holder in (batch.reset(), batch.view()):
        with pytest.raises(CardclashError, match="history=64"):
            _ = holder.history
    for size in (-1, 4097, 2.5, True):
        with pytest.raises(CardclashError, match="history"):
            cardclash.make_batch("combat", 2, history=size)
    with pytest.raises(CardclashError, match="num_envs can be at most"):
        cardclash.make_batch("combat", 10**7, history=4096)

    def reader(observations, masks, history, history_length):
        return masks

    with pytest.raises(CardclashError, match="say how long"):
        cardclash.from_policy(reader)
    reader.needs_events = 9
    with pytest.raises(CardclashError, match="with history=9"):
        cardclash.make_single("combat").opponent = reader
    sizes = [bytes_per_game(batch.setup, size) for size in (64, 128, 256)]
    assert sizes[2] - sizes[1] == 2 * (sizes[1] - sizes[0])
