"""Live models of Stable-Baselines3 and sb3-contrib as agents. Torch is imported only for one."""

import copy
import inspect
import sys
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ...envs.contract import Game
from ...envs.engine.games import Numbers
from ...envs.engine.history import as_observed, history_size, history_spaces
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError, require_extra, true_or_false
from ...envs.protocol import Agent, require_view
from ...envs.registry import set_up
from ..stochastic import SeededAgent, StochasticAgent, Weights, masked_softmax, normalised, sample
from .archive import is_rescaled

MODEL_FILE = "model.zip"


def is_sb3_model(thing: Any) -> bool:
    library = sys.modules.get("stable_baselines3.common.base_class")
    return library is not None and isinstance(thing, library.BaseAlgorithm)


def from_sb3(
    model: Any,
    game: str | Game | Setup,
    normalize: Any = None,
    *,
    greedy: bool = False,
    seed: int | None = None,
    **options: Any,
) -> Agent:
    """Make an agent of a live Stable-Baselines3 or sb3-contrib model with discrete actions.

    It plays only legal moves, whether or not the model learned with masks. A recurrent model keeps
    a state for each game. The agent follows the model as that learns on; `copy.deepcopy` and
    `League.add` take a snapshot.

    Args:
        model: Such as a `PPO`, `A2C`, `DQN`, `QRDQN`, `TRPO`, `MaskablePPO` or `RecurrentPPO`, or
            its policy.
        game: The game that it will play: an id, a `Game`, or an env's `setup`.
        normalize: The `VecNormalize` that it was trained under. By default it is the model's own,
            if the model still has its env.
        greedy: Always take the likeliest legal move. Models that learn values, such as DQN, do so
            anyway.
        seed: Makes the sampling repeatable.
        **options: The game's options.

    Returns:
        A batched `Agent`.

    Example:
        >>> from stable_baselines3 import DQN
        >>> env = cardclash.make_sb3_vec("combat", 4, on_illegal="random", seed=0)
        >>> agent = cardclash.from_sb3(DQN("MlpPolicy", env, buffer_size=999).learn(200), "combat")
        >>> cardclash.evaluate("combat", [agent, "random"], 20, exact=False).agents[0]["forfeits"]
        0
    """
    setup, policy = set_up(game, **options), model.policy if is_sb3_model(model) else model
    if not hasattr(policy, "obs_to_tensor"):
        raise CardclashError(
            f"from_sb3 takes a model of Stable-Baselines3, not a {type(model).__name__}; "
            "load a zip first, with its algorithm's load"
        )
    if normalize is None and is_sb3_model(model):
        normalize = model.get_vec_normalize_env()
    _check_spaces(policy, setup)
    _check_scaling(vars(model), normalize, setup)
    kind = RecurrentAgent if hasattr(policy, "lstm_actor") else ModelAgent
    agent = kind(policy, normalize, true_or_false("greedy", greedy), seed)
    agent.made_for = setup.game
    return agent


def _events_of(policy: Any) -> int:
    """The `history` of the env that it learned in."""
    history = getattr(policy.observation_space, "spaces", {}).get("history")
    return history_size(history.shape[0]) if history and history.shape else 0


def _check_spaces(policy: Any, setup: Setup) -> None:
    seen, actions = policy.observation_space, len(setup.action_names)
    shapes: dict[str, Any] = {"observation": (setup.layout.size,), "action_mask": (actions,)}
    shapes |= {name: space.shape for name, space in history_spaces(_events_of(policy)).items()}
    parts = seen.spaces if isinstance(seen, spaces.Dict) else {"observation": seen}
    fits = all(shapes.get(name) == part.shape for name, part in parts.items())
    if not fits or policy.action_space != spaces.Discrete(actions):
        found = ", ".join(f"{name} {part.shape}" for name, part in parts.items())
        raise CardclashError(
            f"this model reads {found} and acts in {policy.action_space}, but {setup.game.name} "
            f"has {setup.layout.size} numbers and Discrete({actions}): it is for another game, or "
            "was trained under a wrapper that changes those"
        )


def _check_scaling(fields: dict[str, Any], normalize: Any, setup: Setup) -> None:
    """A model does not hold its inputs' statistics, but its `fields` may show that it had some."""
    if normalize is not None and not hasattr(normalize, "normalize_obs"):
        raise CardclashError(f"normalize takes a VecNormalize, not a {type(normalize).__name__}")
    if (seen := fields.get("_last_obs")) is not None:
        seen = seen.get("observation") if isinstance(seen, dict) else seen
        was_rescaled = seen is not None and is_rescaled(seen.ravel(), setup)
    else:  # A new env has cleared those. Off-policy models keep the originals without VecNormalize.
        was_rescaled = fields.get("_last_original_obs") is not None and "train_freq" not in fields
    if was_rescaled and not _has_statistics(normalize):
        raise CardclashError(
            "this model was trained on rescaled observations: load the VecNormalize that holds "
            "their statistics, and give both to cardclash.from_sb3(model, game, normalize)"
        )


def _has_statistics(normalize: Any) -> bool:
    """A new VecNormalize has seen no observation. One that scales only rewards needs none."""
    moments = getattr(normalize, "obs_rms", {})
    parts = moments.values() if isinstance(moments, dict) else [moments]
    return normalize is not None and all(each.count >= 1 for each in parts)


def load_trusted(given: str, setup: Setup) -> Agent:
    """The policy of a zip, or of a run folder's. Stable-Baselines3 unpickles what it holds."""
    require_extra("train", "a Stable-Baselines3 zip", "stable_baselines3")
    from stable_baselines3.common.save_util import load_from_zip_file

    path = Path(given).expanduser()
    path = path / MODEL_FILE if path.is_dir() else path
    path = path if path.exists() else Path(f"{path}.zip")  # As `save` and `load` do.
    if not path.is_file():
        raise CardclashError(f"there is no file {given}")
    try:
        saved: Any
        saved, weights, _ = load_from_zip_file(path, device="cpu")
        kind, shape = saved["policy_class"], dict(saved["policy_kwargs"])
        if "with_bias" not in inspect.signature(kind).parameters:  # ARS alone has no optimiser.
            shape["lr_schedule"] = lambda left: 0.0
        policy = kind(saved["observation_space"], saved["action_space"], **shape)
        policy.load_state_dict(weights["policy"])
    except Exception as error:  # Its own code may raise anything.
        raise CardclashError(f"{path} cannot be loaded: {type(error).__name__}: {error}") from error
    agent = from_sb3(policy, setup)
    _check_scaling(saved, None, setup)
    return agent


class _Wrapping(SeededAgent):
    runs_users_code = True

    def __init__(self, policy: Any, normalize: Any, greedy: bool, seed: int | None) -> None:
        super().__init__(seed)
        self.policy, self.normalize, self.greedy = policy, normalize, greedy
        self.needs_events = _events_of(policy)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        # A policy keeps its last distribution, whose gradients torch refuses to copy.
        last = getattr(getattr(self.policy, "action_dist", None), "distribution", None)
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo | {id(last): None}))
        return twin

    def _ask(self, views: View, method: Any) -> Any:
        """Call `method` on the observations, with the policy set to play and not to learn."""
        import torch

        policy, seen = self.policy, views.observations
        given: Any = seen
        if isinstance(policy.observation_space, spaces.Dict):
            parts = {"observation": seen, "action_mask": views.masks}
            if self.needs_events and (events := views.with_last(self.needs_events).events):
                parts |= as_observed(events)
            given = {name: parts[name] for name in policy.observation_space.spaces}
        given = given if self.normalize is None else self.normalize.normalize_obs(given)
        was_learning = policy.training
        policy.set_training_mode(False)
        with torch.no_grad():
            answer = method(policy.obs_to_tensor(given)[0])
        policy.set_training_mode(was_learning)
        return answer


def _weights(logits: Any, views: View, greedy: bool) -> Weights:
    return masked_softmax(logits.cpu().numpy().astype(np.float32, "C"), views.masks, greedy)


class ModelAgent(_Wrapping, StochasticAgent):
    """A model without memory."""

    def weigh(self, views: View) -> Weights:
        policy = self.policy
        if not hasattr(policy, "get_distribution"):
            return _weights(self._ask(views, self._action_values), views, True)
        takes_masks = "action_masks" in inspect.signature(policy.get_distribution).parameters
        masks = [views.masks != 0] if takes_masks else []
        found = self._ask(views, lambda seen: policy.get_distribution(seen, *masks))
        return _weights(found.distribution.logits, views, self.greedy)

    def _action_values(self, seen: Any) -> Any:
        policy = self.policy
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(seen).mean(dim=1)
        if hasattr(policy, "q_net"):
            return policy.q_net(seen)
        return policy.action_net(policy.extract_features(seen, policy.features_extractor))


class RecurrentAgent(_Wrapping):
    """As in training, it sees a game's first turn and then only those with a choice."""

    sees_forced_moves = True

    def __init__(self, policy: Any, normalize: Any, greedy: bool, seed: int | None) -> None:
        super().__init__(policy, normalize, greedy, seed)
        #: By game: the LSTM's two states. A game that has not begun has none.
        self._memories: dict[int, Any] = {}

    def reset(self, which: NDArray[np.bool_] | None = None) -> None:
        for row in list(self._memories) if which is None else np.flatnonzero(which).tolist():
            self._memories.pop(row, None)

    def probabilities(self, view: View) -> Any:
        """The chance of each move, after all that it has been shown of each game."""
        require_view(view, self)
        return view.shaped(normalised(self._step(view)[0]))

    def choose(self, views: View) -> Numbers:
        actions: Numbers = views.masks.argmax(axis=1)
        is_new = np.array([row not in self._memories for row in views.rows.tolist()], np.bool_)
        if not len(places := np.flatnonzero(views.masks.sum(axis=1) + is_new > 1)):
            return actions
        views = views.select(places)
        weights, memories = self._step(views)
        self._memories.update(zip(views.rows.tolist(), memories, strict=True))
        actions[places] = sample(weights, self.rng.random(len(places)))[0]
        return actions

    def _step(self, views: View) -> tuple[Weights, Any]:
        """The weights of the moves, and by game what it would remember afterwards."""
        import torch

        policy = self.policy
        rows, (layers, _, width) = views.rows.tolist(), policy.lstm_hidden_state_shape
        blank = np.zeros((2, layers, width), np.float32)
        before = np.stack([self._memories.get(row, blank) for row in rows], axis=2)
        states = tuple(torch.as_tensor(before, device=policy.device))
        starts = torch.zeros(len(rows), device=policy.device)
        found, after = self._ask(views, lambda seen: policy.get_distribution(seen, states, starts))
        memories = np.moveaxis(torch.stack(after).cpu().numpy(), 2, 0)
        return _weights(found.distribution.logits, views, self.greedy), memories
