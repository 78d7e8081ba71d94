"""A replay as text or as an animation."""

import io
from collections.abc import Iterator

from PIL import Image

from ..envs.contract import seat_name
from ..envs.engine.rendering import pixels, position, seat_number
from ..envs.errors import CardclashError
from .record import RecordedGame
from .replay import Replay

FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 900, 4000
#: Pillow holds all of a GIF's frames in memory, at 0.9 MB each.
MAX_FRAMES = 2000


def _changes(replay: Replay, seat: int | None) -> Iterator[tuple[RecordedGame, list[str]]]:
    """The positions in which `seat` sees something new, with what it sees."""
    setup, told = replay.setup(), 0
    if seat is not None:
        seat_number(setup, seat)
    replay.check(setup)
    for game in replay.positions(setup):
        news = game.log(seat, told)
        told += len(news)
        if news or game.ending or not game.actions:
            yield game, news


def as_text(replay: Replay, seat: int | None = None, tables: bool = False) -> Iterator[str]:
    """What `seat` saw, or everything. With `tables`, the position follows every move."""
    versions = dict(enumerate(replay.versions or []))
    players = ", ".join(
        f"{seat_name(n)} is {name}"
        + ("" if versions.get(n) in (None, name) else f" ({versions[n]})")
        for n, name in enumerate(replay.players)
    )
    lines = [f"{replay.game}-v{replay.game_version}, seed {replay.seed}: {players}", ""]
    for game, news in _changes(replay, seat):
        yield from (*lines, *news)
        lines = []
        if tables or game.ending:
            yield from ("", *position(game.games, 0, seat).splitlines(), "")
    yield game.standing


def _frame(game: RecordedGame, seat: int | None) -> Image.Image:
    picture = Image.fromarray(pixels(game.games, 0, seat, lambda: game.standing))
    return picture.quantize(method=Image.Quantize.FASTOCTREE)


def as_gif(replay: Replay, seat: int | None = None) -> bytes:
    """An animation of what `seat` saw, or of everything."""
    if (count := sum(1 for _ in _changes(replay, seat))) > MAX_FRAMES:
        raise CardclashError(f"a GIF takes at most {MAX_FRAMES:,} frames, and this needs {count:,}")
    frames = (_frame(game, seat) for game, _ in _changes(replay, seat))
    durations = [FRAME_MILLISECONDS] * (count - 1) + [LAST_FRAME_MILLISECONDS]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()
