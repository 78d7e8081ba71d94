"""An ONNX file as an agent. `docs/memory/exchange.md` has the contract that it must keep."""

import json
import math
import re
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..envs.contract.events import EVENT_WIDTH
from ..envs.engine.history import MAX_HISTORY
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, require_extra
from ..envs.protocol import Agent
from ..envs.runtime.threads import thread_count
from ..envs.storage import check_format
from .policy import from_policy

ONNX_FORMAT = 1
#: Protocol buffers hold no more. Further weights go into files beside the model.
LARGEST_FILE = 2**31
LARGEST_STATE = 2**20
#: The first that is known to keep a model from reading outside its folder, by links too.
OLDEST_RUNTIME = (1, 32)
#: In a shape: an axis whose length the model chooses.
ANY = -1


class Tensor(NamedTuple):
    """One input or output, without its first axis. None allows any shape."""

    type: str
    shape: tuple[int, ...] | None


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def read_onnx(path: Path, setup: Setup, greedy: bool = False) -> Agent:
    require_extra("onnx", "playing an ONNX model", "onnxruntime")
    try:
        if path.stat().st_size >= LARGEST_FILE:
            raise CardclashError(f"{path} is larger than an ONNX file can be, which is 2 GiB")
        policy = OnnxPolicy(path.read_bytes(), path.absolute())
    except OSError as error:
        raise CardclashError(f"cannot read {path}: {error.strerror or error}") from error
    policy.fit_to(setup)
    return from_policy(policy, arrays="numpy", greedy=greedy)


class OnnxPolicy:
    """A model as a policy. It holds nothing that changes, so copies share it."""

    needs_events = 0
    initial_state: Any = None

    def __init__(self, content: bytes, path: Path) -> None:
        self._content, self._path = content, path
        self._session = _open_session(content, path)
        self._inputs = {each.name: each for each in self._session.get_inputs()}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        needs = {"needs_events": self.needs_events, "initial_state": self.initial_state}
        return OnnxPolicy, (self._content, self._path), needs

    def fit_to(self, setup: Setup) -> None:
        """Raise unless it keeps the contract for this game, and find out what it needs."""
        self._check_game(setup)
        actions = (len(setup.action_names),)
        known = {
            "observation": Tensor("float", (setup.layout.size,)),
            "action_mask": Tensor("int8", actions),
            "history": Tensor("int32", (ANY, EVENT_WIDTH)),
            "history_length": Tensor("int64", ()),
            "state": Tensor("float", None),
        }
        for name in sorted(self._inputs.keys() - known.keys()):
            raise self._refusal(f"has the input {name!r}, which is none of {', '.join(known)}")
        needed = {"observation", "action_mask"}
        needed |= {"history"} if "history_length" in self._inputs else set()
        shapes = {
            name: self._shape("input", name, self._inputs, tensor, setup)
            for name, tensor in known.items()
            if name in needed | self._inputs.keys()
        }
        outputs = {each.name: each for each in self._session.get_outputs()}
        self._shape("output", "probabilities", outputs, Tensor("float", actions), setup)
        if "history" in shapes:
            self.needs_events = shapes["history"][0]
            if self.needs_events > MAX_HISTORY:
                raise self._refusal(
                    f"reads {self.needs_events:,} events, of {MAX_HISTORY:,} at most"
                )
        if "state" in shapes:
            if math.prod(shapes["state"]) > LARGEST_STATE:
                raise self._refusal(f"has a state of more than {LARGEST_STATE:,} numbers")
            self._shape("output", "next_state", outputs, Tensor("float", shapes["state"]), setup)
            self.initial_state = np.zeros(shapes["state"], np.float32)

    def _check_game(self, setup: Setup) -> None:
        about = self._session.get_modelmeta().custom_metadata_map
        version = about.get("format_version", "1")[:9]
        check_format(self._path, int(version) if version.isdecimal() else version, ONNX_FORMAT)
        if "game" not in about:
            raise self._refusal(
                f"does not say which game it plays: give it the metadata game={setup.game.id}"
            )
        if about["game"] != setup.game.id:
            raise self._refusal(f"was made for {about['game'][:80]!r}, not {setup.game.id}")
        names = "".join(json.dumps(setup.action_names).split())
        if "".join(about.get("action_names", names).split()) != names:
            raise self._refusal(f"has other action_names than {setup.game.id}")

    def _shape(
        self, role: str, name: str, declared: dict[str, Any], wanted: Tensor, setup: Setup
    ) -> tuple[int, ...]:
        """That of one game's part of a tensor."""
        if name not in declared:
            raise self._refusal(
                f"has no {role} {name!r}, but only {', '.join(map(repr, declared))}"
            )
        found = declared[name]
        if found.type != f"tensor({wanted.type})":
            raise self._refusal(f"has {found.type} for {name!r}, not tensor({wanted.type})")
        batch, *shape = found.shape or [0]
        if isinstance(batch, int):
            raise self._refusal(f"must take any number of games in the first axis of {name!r}")
        axes = (ANY,) * len(shape) if wanted.shape is None else wanted.shape
        fits = len(axes) == len(shape) and all(
            isinstance(length, int) and length > 0 and axis in (ANY, length)
            for axis, length in zip(axes, shape, strict=True)
        )
        if not fits:
            asked = ["batch", *("a fixed number" if axis == ANY else axis for axis in axes)]
            raise self._refusal(
                f"has the shape {found.shape} for {name!r}, but {setup.game.name} for "
                f"{setup.players} players needs {asked}"
            )
        return tuple(shape)

    def _refusal(self, reason: str) -> CardclashError:
        return CardclashError(f"{self._path} {reason}")

    def __call__(self, observations: Any, masks: Any, **memory: Any) -> Any:
        given = {"observation": observations, "action_mask": masks.astype(np.int8), **memory}
        wanted = ["probabilities", *["next_state"] * ("state" in memory)]
        try:
            chances, *state = self._session.run(
                wanted, {name: given[name] for name in self._inputs}
            )
        except Exception as error:  # The runtime's errors have no base of their own.
            raise self._refusal(f"failed: {_in_one_line(error)}") from error
        if chances.shape != masks.shape or not ((chances >= 0) | ~masks).all():
            raise self._refusal("gave `probabilities` that are negative, no numbers or misshapen")
        if not (chances * masks).any(axis=1).all():
            raise self._refusal("gave no legal action a chance")
        with np.errstate(divide="ignore"):
            logits = np.log(np.where(masks, chances, 0))
        return (logits, *state) if state else logits


def _open_session(content: bytes, path: Path) -> Any:
    """The runtime loads no operators but its own, and weights only from the model's folder."""
    import onnxruntime

    if tuple(map(int, re.findall(r"\d+", onnxruntime.__version__))) < OLDEST_RUNTIME:
        oldest = ".".join(map(str, OLDEST_RUNTIME))
        raise CardclashError(f"playing an ONNX model safely needs onnxruntime {oldest} or later")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised, so they need not be printed too.
    options.intra_op_num_threads = thread_count()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(path.parent)
    )
    try:
        return onnxruntime.InferenceSession(
            content, options, ["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # The runtime's errors have no base of their own.
        raise CardclashError(
            f"{path} is damaged, is no ONNX model, or names a file that is not in its own folder: "
            f"{_in_one_line(error)}"
        ) from error


def _in_one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:400]
