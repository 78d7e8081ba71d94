"""The bridge to OpenSpiel, in both directions."""

from typing import Any

from .envs.errors import require_extra
from .envs.protocol import Agent, as_agent
from .envs.registry import set_up
from .factories import AnyGame


def to_openspiel(game: AnyGame, **options: Any) -> Any:
    """Turn a game into one that OpenSpiel's algorithms run on. It needs the `openspiel` extra.

    Every draw is an explicit chance node. States offer information state strings, observation
    strings and tensors, and `resample_from_infostate`.

    Args:
        game: An id such as `"combat"`, a `Game`, or an env's `setup`.
        **options: The game's options.

    Returns:
        A `pyspiel.Game`, with the same action ids and observations as `make` has.

    Example:
        >>> state = cardclash.to_openspiel("dice_duel").new_initial_state()
        >>> state.is_chance_node()
        True
    """
    require_extra("openspiel", "to_openspiel", "pyspiel")
    from .envs.adapters.openspiel import openspiel_game

    return openspiel_game(set_up(game, **options))


def from_openspiel(player: Any, seed: int | None = None) -> Agent:
    """Turn an OpenSpiel policy or bot into an agent, for tournaments or as an opponent.

    It is shown its own true information state, in a world where the others' cards are imagined.

    Args:
        player: Made for the game that `to_openspiel` gave: a policy with
            `action_probabilities(state)`, or a bot whose `step(state)` needs no earlier calls.
            Those that are made for one seat come in a list, with one for each seat.
        seed: Makes the imagined cards, and the draws from a policy, repeatable.

    Returns:
        An `Agent`. With a PettingZoo env, give it `env.view(history=True)`.

    Example:
        >>> from open_spiel.python.policy import UniformRandomPolicy
        >>> agent = cardclash.from_openspiel(UniformRandomPolicy(cardclash.to_openspiel("combat")))
        >>> env = cardclash.make("combat")
        >>> env.reset(seed=0)
        >>> env.step(agent.act(env.view(history=True)))
    """
    require_extra("openspiel", "from_openspiel", "pyspiel")
    from .agents.openspiel import OpenSpielAgent

    agent = as_agent(wrapped := OpenSpielAgent(player, seed))
    vars(agent)["__name__"] = type(wrapped.players[0]).__name__  # Its name in results.
    return agent
