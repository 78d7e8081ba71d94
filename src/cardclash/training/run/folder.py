"""The run folder. `run.json` is written last and names the files of one consistent save."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, Self
from zipfile import is_zipfile

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, model_validator

from ...agents.checkpoint import POLICY_FILE, Checkpoint, Name, parse_record
from ...agents.sb3.models import MODEL_FILE as MODEL_FILE
from ...agents.spec import AgentSpec
from ...envs.errors import CardclashError
from ...envs.storage import PARTIAL_SUFFIX, write_file
from ..settings import Settings

RUN_FORMAT = 1
RUN_FILE, PROGRESS_FILE, LOCK_FILE = "run.json", "progress.csv", ".lock"
STATE_FILE = re.compile(r"state-(warm-)?\d{12,}\.safetensors")
#: Every run records these. A newer setting may be missing, and its default is what the run did.
ALWAYS_RECORDED = ("steps", "network", "hidden", "card_width", "activation")
#: What systems, file browsers and tools leave in a folder that its owner would call empty.
CLUTTER = (
    *(".ds_store", "._*", ".localized", "icon\r", "__macosx", ".spotlight-v100", ".fseventsd"),
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
    *(".directory", ".trash*", "lost+found", ".nfs*", ".ipynb_checkpoints"),
    *(".gitkeep", ".keep", ".gitignore", LOCK_FILE, f"*{PARTIAL_SUFFIX}"),
)

Amount = Annotated[float, Field(ge=0, le=1e15)]
Steps = Annotated[int, Field(ge=0, le=10**15)]
Pair = Annotated[list[Amount], Field(min_length=2, max_length=2)]


class Save(BaseModel):
    """One save of a run, and how well it played.

    Attributes:
        steps: The learner's decisions up to this save.
        file: Its checkpoint, relative to the run folder. The file may have been deleted since.
        scores: Its score against each baseline, where a win counts 1 and a draw a half.
        ci95: The 95% interval of each score, as `[low, high]`. Older runs have none.
        returns: In a game that pays amounts, its mean return against each baseline; else empty.
        return_ci95: The 95% interval of each of those.
        exploitability: What a best response wins from it, in self-play of a small game; else None.
        seconds: The time spent training up to it. Older runs have None.

    Example:
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> save = cardclash.train("combat", "scored", 1, settings=small, hand_size=2).best
        >>> low, high = save.ci95["random"]
        >>> low <= save.scores["random"] <= high
        True
    """

    steps: Steps
    file: str = Field(pattern=r"^pool/\w+\.safetensors$")
    scores: dict[str, Amount] = Field(min_length=1)
    ci95: dict[str, Pair] = {}
    returns: dict[str, FiniteFloat] = {}
    return_ci95: dict[str, Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)]] = {}
    exploitability: float | None = Field(default=None, allow_inf_nan=False)
    seconds: Amount | None = None

    @property
    def figures(self) -> dict[str, float]:
        """Its result against each baseline: `returns` if it has any, else `scores`."""
        return self.returns or self.scores

    @property
    def merit(self) -> float:
        """What saves are ranked by: low exploitability if it is known, else the mean figure."""
        if self.exploitability is not None:
            return -self.exploitability
        return sum(self.figures.values()) / len(self.figures)


class Run(BaseModel):
    """The record of a training run: what `cardclash.train` returns, and `run.json` holds.

    Attributes:
        format_version: The version of `run.json`'s format.
        game: The name of the game.
        game_version: The game's version, which is 0 for `combat-v0`.
        options: The game's options, defaults included.
        payoff_range: The least and the most that a seat can be paid. Older runs have None.
        seed: The seed that decides the whole run.
        settings: Every training setting, defaults included.
        opponents: The fixed opponents. It is empty in self-play.
        init: The `spec` and `sha256` of the network that it began from, and that one's
            `training`; None if it began from nothing.
        shipped: The version that each shipped agent's name meant when the run began, such as
            `{"champion": "champion-v0"}`, for the opponents, `init` and the teacher.
        own_code: The names of the user's `policy`, `policy_kwargs` and `shape_rewards`, if any.
        commands: The command that began the run, then each that resumed it.
        imitated_steps: The decisions of the warm start that are saved.
        steps: The learner's decisions under PPO, up to the last save.
        seconds: The time spent training, up to the last save.
        state: The file with the latest weights and the optimiser; None before the first save.
        pool: Every `Save`, oldest first. It is empty until the warm start is over.
        best_steps: The steps of the save that `policy.safetensors` is a copy of.
        league: For each pool file and baseline, the learner's recent losses to it and the games
            that they are out of.

    Example:
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> run = cardclash.train("combat", "record", 256, settings=small, hand_size=2)
        >>> [save.steps for save in run.pool], run.best.steps
        ([0, 256], 256)
    """

    format_version: int = RUN_FORMAT
    game: Name
    game_version: NonNegativeInt
    options: dict[str, Any]
    payoff_range: tuple[FiniteFloat, FiniteFloat] | None = None
    seed: NonNegativeInt
    settings: dict[str, Any]
    opponents: list[str]
    init: dict[str, Any] | None = None
    shipped: dict[str, str] = {}
    own_code: dict[str, str] = {}
    commands: list[str] = []
    imitated_steps: Steps = 0
    steps: Steps = 0
    seconds: Amount = 0
    state: str | None = Field(default=None, pattern=r"^state-[\w-]{1,99}\.safetensors$")
    pool: list[Save] = []
    best_steps: int = 0
    league: dict[str, Pair] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        saved = [save.steps for save in self.pool] or [0]
        if saved != sorted(set(saved)) or saved[-1] != self.steps or self.best_steps not in saved:
            raise ValueError("its steps do not match its saves")
        if self.pool and not self.state:
            raise ValueError("it has saves but no state")
        if any(games < 1e-6 for _, games in self.league.values()):
            raise ValueError("a record of the league has no games")
        if self.init and not isinstance(self.init.get("spec"), str):
            raise ValueError("init has no spec")
        if missing := set(ALWAYS_RECORDED) - self.settings.keys():
            raise ValueError(f"the settings lack {min(missing)}")
        self.settings = Settings.model_validate(self.settings).model_dump()
        return self

    @property
    def best(self) -> Save:
        """The save that `policy.safetensors` is a copy of."""
        return next(save for save in self.pool if save.steps == self.best_steps)

    def as_meant(self, spec: str) -> str:
        """Put the version that the run began with in place of a shipped agent's name.

        Args:
            spec: An agent's spec, such as `champion@greedy`.

        Returns:
            A spec that newer releases cannot change, such as `champion-v0@greedy`.
        """
        name = without_modifier(spec)
        return self.shipped.get(name, name) + str(AgentSpec.parse(spec)).removeprefix(name)

    def write(self, folder: Path) -> None:
        """Write `run.json`, and delete the states and half-written files that it replaces.

        Args:
            folder: The run folder.
        """
        write_file(folder / RUN_FILE, self.model_dump_json(indent=1))
        states = [path for path in folder.iterdir() if STATE_FILE.fullmatch(path.name)]
        for stale in (*states, *folder.rglob(f".*{PARTIAL_SUFFIX}")):
            if stale.name != self.state:
                stale.unlink()

    @classmethod
    def read(cls, folder: Path) -> "Run":
        """Read a run folder's record.

        Args:
            folder: The run folder.

        Returns:
            The run as it was last saved.
        """
        if not (folder / RUN_FILE).is_file():
            raise CardclashError(f"{folder} is no run folder: it has no {RUN_FILE}")
        run = read_record(folder)
        if run.state and not (folder / run.state).is_file():
            raise CardclashError(f"{folder / run.state} is missing, so the run cannot be resumed")
        return run


def read_record(folder: Path) -> Run:
    """`run.json` alone, whatever else the folder has lost."""
    return parse_record(Run, (folder / RUN_FILE).read_bytes(), folder / RUN_FILE, RUN_FORMAT)


def without_modifier(spec: str) -> str:
    parsed = AgentSpec.parse(spec)
    return str(AgentSpec(parsed.name, autodraft=parsed.autodraft) if parsed.modifier else parsed)


def is_published(run: Run, folder: Path) -> bool:
    """Whether `policy.safetensors` is there and is the best save, with `model.zip` beside it."""
    try:
        steps = Checkpoint.read(folder / POLICY_FILE).training.get("steps")
    except CardclashError:
        return False
    return steps == run.best_steps and is_zipfile(folder / MODEL_FILE)


def check_unused(folder: Path) -> None:
    """Raise if starting a run in `folder` could overwrite something."""
    if (folder / RUN_FILE).exists():
        with suppress(CardclashError):
            if Run.read(folder).state is None:  # It failed before its first save: nothing is lost.
                return
        raise CardclashError(
            f"{folder} already holds a run: add --resume to carry it on, or choose another --out"
        )
    if any(folder.glob(f"seed-*/{RUN_FILE}")):
        raise CardclashError(f"{folder} holds seeds: add --seeds, or choose another --out")
    others = folder.iterdir() if folder.is_dir() else [folder] if folder.exists() else []
    for path in others:
        if path == folder or not any(fnmatch(path.name.lower(), each) for each in CLUTTER):
            raise CardclashError(f"{folder} is not an empty folder: choose another --out")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so a killed run can be resumed."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK_FILE).acquire(timeout=0)
    except Timeout:
        raise CardclashError(f"another process is training in {folder}") from None
    with lock:
        yield
