"""A user's torch policy as an ONNX file, which `load_agent` reads back without torch."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

from ...envs.contract import Game
from ...envs.contract.events import EVENT_WIDTH
from ...envs.engine.games import Games
from ...envs.engine.history import History
from ...envs.engine.setup import Setup
from ...envs.engine.view import View
from ...envs.errors import CardclashError, require_extra
from ...envs.registry import set_up
from ...envs.storage import write_file
from ..onnx_agent import OnnxPolicy, is_onnx
from ..policy import ask_policy, events_of, from_policy, has_state, initial_state_of
from ..stochastic import RandomAgent

#: The games in the call that is traced. An axis of 1 would be taken for a fixed one.
TRACED_GAMES = 3
#: It is then tried on this many, where only rounding may differ.
CHECKED_GAMES, TOLERANCE = 8, 1e-3


def export_policy(
    policy: Any,
    game: str | Game | Setup,
    path: str | Path,
    **options: Any,
) -> None:
    """Write a torch policy as an ONNX file, which plays wherever an agent's spec is taken.

    This needs torch and the `onnx` extra.

    Args:
        policy: A `torch.nn.Module` that a `Collector` takes. It is written as in `eval` mode.
        game: The game that it plays: an id, a `Game`, or an env's `setup`.
        path: The `.onnx` file. Missing folders are made.
        **options: The game's options.

    Example:
        >>> import torch
        >>> class Linear(torch.nn.Linear):
        ...     def forward(self, observations, masks):
        ...         return super().forward(observations)
        >>> collector = cardclash.Collector("combat", 8)
        >>> policy = Linear(collector.observation_size, collector.action_count)
        >>> cardclash.export_policy(policy, "combat", "linear.onnx")
        >>> agent = cardclash.load_agent("linear.onnx", "combat")
    """
    require_extra("onnx", "exporting a policy", "onnx", "onnxruntime", "onnxscript")
    require_extra("train", "exporting a policy", "torch")
    import torch

    from .onnx_model import label

    setup, path = set_up(game, **options), Path(path).expanduser()
    if not isinstance(policy, torch.nn.Module):
        raise CardclashError(f"only a torch module can be exported, not a {type(policy).__name__}")
    if not is_onnx(path):
        raise CardclashError(f"the name of a model must end in .onnx, unlike {path}")
    agent, views = from_policy(policy), _some_views(setup, events_of(policy))
    expected = agent.probabilities(views)  # Its own mistakes are clearer here than in the exporter.
    inputs = _examples(policy, setup, agent.needs_events)
    outputs = ["probabilities", *["next_state"] * has_state(policy)]
    batch = torch.export.Dim("batch")
    # The exporter tells of optional libraries and of its own deprecations.
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    try:
        logger.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _under_contract(copy.deepcopy(policy).cpu(), list(inputs)).eval(),
                tuple(inputs.values()),
                input_names=list(inputs),
                output_names=outputs,
                dynamic_shapes=(tuple({0: batch} for _ in inputs),),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise CardclashError(f"torch cannot export this policy: {cause}") from error
    finally:
        logger.setLevel(level)
    assert program
    model = program.model_proto
    for node in model.graph.node:  # They hold the author's paths and lines of code.
        node.ClearField("metadata_props")
    label(model, setup)
    content = model.SerializeToString()
    _check_read_back(content, path, views, expected)
    write_file(path, content)


def _some_views(setup: Setup, events: int) -> View:
    games, chooser = Games(setup, CHECKED_GAMES, history=events), RandomAgent(0)
    games.start(games.rows, games.rows)
    for moves in range(1, CHECKED_GAMES):  # Each game gets a move further than the last.
        rows = games.rows[moves:][games.states["status"][moves:] == 0]
        games.advance(rows, chooser.choose(View.of(games, rows)))
    return View.of(games)


def _check_read_back(content: bytes, path: Path, views: View, expected: Any) -> None:
    try:
        (model := OnnxPolicy(content, path.absolute())).fit_to(views.setup)
        if abs(from_policy(model).probabilities(views) - expected).max() > TOLERANCE:
            raise CardclashError("it would not give the policy's probabilities")
    except CardclashError as error:
        raise CardclashError(
            f"no model was written, as {error}. Tracing fixes whatever Python works out itself: "
            "write x.shape[0] for len(x), and torch.where for an `if` on a tensor"
        ) from error


def _examples(policy: Any, setup: Setup, events: int) -> dict[str, Any]:
    import torch

    shapes: dict[str, tuple[Any, ...]] = {
        "observation": (torch.float32, setup.layout.size),
        "action_mask": (torch.int8, len(setup.action_names)),
    }
    if events:
        shapes |= {"history": (torch.int32, events, EVENT_WIDTH), "history_length": (torch.int64,)}
    if has_state(policy):
        if (first := initial_state_of(policy)).any():
            raise CardclashError("a model's state begins as zeros, so initial_state must be zeros")
        shapes["state"] = (torch.float32, *first.shape)
    return {
        name: torch.ones(TRACED_GAMES, *shape, dtype=dtype)
        for name, (dtype, *shape) in shapes.items()
    }


def _under_contract(policy: Any, names: list[str]) -> Any:
    """A module from the contract's inputs to its outputs."""
    import torch

    from .onnx_model import ILLEGAL_LOGIT

    class Exported(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.policy = policy

        def forward(self, *tensors: Any) -> Any:
            given = dict(zip(names, tensors, strict=True))
            legal, history = given["action_mask"] != 0, None
            if "history" in given:
                history = History(given["history"], given["history_length"])
            answer = ask_policy(
                self.policy, given["observation"], legal, history, given.get("state")
            )
            chances = answer.logits.masked_fill(~legal, ILLEGAL_LOGIT).softmax(dim=1) * legal
            return (chances.float(), *([] if answer.state is None else [answer.state.float()]))

    return Exported()
