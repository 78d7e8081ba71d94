"""Play the same games on `cuda` and `cpu`. A script, as the simulator is chosen at import."""

import copy
import sys

import numpy as np
import torch

import cardclash
from cardclash.envs.cuda.device import open_device
from cardclash.envs.cuda.games import CudaGames
from cardclash.envs.engine.games import Games
from cardclash.envs.registry import set_up
from cardclash.training.rollout.tensor_games import HostGames

FIELDS = (
    "observation",
    "action_mask",
    "player",
    "seed",
    "terminated",
    "truncated",
    "rewards",
    "out",
)


def fullest(game):
    return {"card_seeds": "0..99999"} if game == "podmobs_open" else {}


def assert_same(gpu_turn, cpu_turn):
    for name in FIELDS:
        tensor = getattr(gpu_turn, name)
        assert torch.is_tensor(tensor)
        assert np.array_equal(tensor.cpu().numpy(), getattr(cpu_turn, name)), name


def compare_histories(game, games, steps):
    gpu, cpu = (
        cardclash.make_batch(game, games, 3, device=d, history=5, max_steps=9)
        for d in ("cuda", "cpu")
    )
    turns = gpu.reset(), cpu.reset()
    for step in range(steps):
        for name in ("history", "history_length"):
            assert np.array_equal(getattr(turns[0], name).cpu(), getattr(turns[1], name))
        assert np.array_equal(gpu.view(1).history, cpu.view(1).history)
        gpu = (copy.deepcopy(gpu), gpu.clone(), gpu)[step % 3]
        turns = gpu.step(gpu.sample_actions()), cpu.step(cpu.sample_actions())
    device, rows = open_device("cuda"), torch.arange(games)
    both = CudaGames(cpu.setup, games, device, 5), HostGames(Games(cpu.setup, games, history=5))
    found = []
    for each in both:
        here = rows.to(each.device)
        each.start(here, here, here * 0 + 3)
        each.play(each.observe(here, each.player)[1].int().argmax(dim=1))
        found.append([part.cpu() for part in each.recall(here.repeat(3), here.repeat(3) % 2, 4)])
    assert all(map(torch.equal, *found)) and found[0][0].any()


def compare(game, games, steps, **options):
    gpu, cpu = (cardclash.make_batch(game, games, 3, device=d, **options) for d in ("cuda", "cpu"))
    assert_same(gpu.reset(), cpu.reset())
    endings = 0
    for step in range(steps):
        if step == steps // 2:
            gpu = copy.deepcopy(gpu)
        if step % 7 == 0:  # What a user writes to the tensors must not reach the games.
            for tensor in vars(gpu.turn).values():
                tensor.fill_(1)
        actions = gpu.sample_actions()
        assert np.array_equal(actions.cpu().numpy(), cpu.sample_actions())
        assert_same(gpu.step(actions), cpu.step(actions.cpu().numpy()))
        endings += cpu.turn.out.all(axis=1).sum()
    assert endings, f"no game of {game} ended, so restarts were not compared"
    assert np.array_equal(gpu.view().states, cpu.view().states)
    assert_same(gpu.reset([0]), cpu.reset([0]))
    assert np.array_equal(gpu.state().cpu().numpy(), cpu.state())
    twins = gpu.clone([1, 1, 0]), cpu.clone([1, 1, 0])
    assert_same(*(twin.turn for twin in twins))
    assert_same(*(twin.step(twin.sample_actions()) for twin in twins))

    mover, actions = int(gpu.turn.player[0]), gpu.sample_actions()
    actions[0] = -5
    turn = gpu.step(actions)
    assert turn.illegal.tolist() == [True] + [False] * (games - 1)
    assert turn.terminated[0] and turn.rewards[0, mover] < 0
    assert abs(float(turn.rewards[0].sum())) < 1e-6


def compare_for_training(game, count, steps, **options):
    """The games that the collector drives, with forced moves folded away in some seats."""
    setup, device = set_up(game, **options), open_device("cuda")
    gpu, cpu = CudaGames(setup, count, device), HostGames(Games(setup, count))
    luck, rows = torch.Generator().manual_seed(0), torch.arange(count)
    over = rows
    for _ in range(steps):
        seeds, automatic = (torch.randint(top, over.shape, generator=luck) for top in (10**9, 4))
        gpu.start(over.to(device), seeds.to(device), automatic.to(device))
        cpu.start(over, seeds, automatic)
        seen, masks = cpu.observe(rows, cpu.player)
        on_gpu = gpu.observe(rows.to(device), gpu.player)
        assert torch.equal(on_gpu[0].cpu(), seen) and torch.equal(on_gpu[1].cpu(), masks)
        actions = torch.multinomial(masks.float(), 1, generator=luck)[:, 0]
        gpu.play(actions.to(device))
        cpu.play(actions)
        for name in ("player", "rewards", "out", "truncated", "losers"):
            assert torch.equal(getattr(gpu, name).cpu(), getattr(cpu, name)), name
        over = cpu.out.all(dim=1).nonzero()[:, 0]
    for asked in (1, 2 * count + 1):
        rows, seats = (torch.randint(top, (asked,), generator=luck) for top in (count, 2))
        on_gpu = [each.cpu() for each in gpu.observe(rows.to(device), seats.to(device))]
        assert all(map(torch.equal, on_gpu, cpu.observe(rows, seats)))


if __name__ == "__main__":
    games, steps = map(int, sys.argv[1:3])
    for game in sys.argv[3:] or cardclash.games():
        print(game, flush=True)
        compare(game, games, steps, max_steps=steps - 5, **fullest(game))
        compare_for_training(game, games, steps // 2, max_steps=steps // 3, **fullest(game))
    compare("combat", games, steps, auto_reset=False, hits_to_lose=1)
    compare_histories("combat", games, 12)
    print("identical")
