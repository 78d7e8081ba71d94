"""The compiled loops that dictate a move's dice, to learn all that it may lead to."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...contract import Cells, is_over, rule
from ...contract.chance import GOLDEN_GAMMA, MAX_SCRIPT, Script, scramble, uint64
from .jit import Kernel
from .moves import Dynamics, seed_state

#: A move that draws more often than this is sampled. It ends a loop that draws until it succeeds.
MOST_LISTED_DRAWS = 32
#: In place of an action: deal a new game.
DEAL = -1
#: The tries of one move after which it can be told how many more it will take.
TELLING_TRIES = 2**16


class ScratchState(NamedTuple):
    """Room to try a move in. The three are one state: plain, with its script, and as words."""

    plain: Any
    scripted: Any
    words: Any


class Found(NamedTuple):
    """Room for outcomes. `words` is the memory of `states`, for comparing them."""

    states: Any
    words: Any
    source: Any
    chance: Any


class FoundBranches(NamedTuple):
    """Room for outcomes with their events. Only those that agree in both are the same."""

    words: Any
    source: Any
    chance: Any
    #: A hash of each one's events, and one of all that tells it from the others.
    told: Any
    hashes: Any
    #: Where each one's rows of `events` begin, and after them where the last one's end.
    first_events: Any
    events: Any
    #: A hash table of their places plus 1, whose size is a power of two.
    slots: Any


@rule
def hashed(word: int, place: int) -> int:
    """The sum of these over some words is a hash of them."""
    return scramble(uint64(uint64(word) + uint64(uint64(place + 1) * uint64(GOLDEN_GAMMA))))


@rule
def hash_of_events(log: Any) -> int:
    total = uint64(0)
    for place in range(log.count):
        event = log.events[place]
        about = event.kind << 16 ^ (event.seat & 0xFF) << 8 ^ event.audience
        total = uint64(total + hashed(about, 3 * place))
        total = uint64(total + hashed(event.a << 32 ^ event.b & 0xFFFFFFFF, 3 * place + 1))
        total = uint64(total + hashed(event.c << 32 ^ event.d & 0xFFFFFFFF, 3 * place + 2))
    return total


@rule
def keep_branch(
    scratch: ScratchState, log: Any, row: int, chance: float, found: FoundBranches, count: int
) -> int:
    """As `keep`, among any number of outcomes. Returns -1 if there is no room."""
    scratch.plain[0].seed = scratch.plain[0].generator = 0
    told = hash_of_events(log)
    total = hashed(told, len(scratch.words) + row)
    for word in range(len(scratch.words)):
        total = uint64(total + hashed(scratch.words[word], word))
    slot = as_seed(total) & len(found.slots) - 1
    while found.slots[slot]:
        if found.hashes[found.slots[slot] - 1] == total:
            found.chance[found.slots[slot] - 1] += chance
            return count
        slot = slot + 1 & len(found.slots) - 1
    first = found.first_events[count]
    if count == len(found.chance) or first + log.count > len(found.events):
        return -1
    for word in range(len(scratch.words)):
        found.words[count, word] = scratch.words[word]
    for place in range(log.count):
        event, fields = log.events[place], found.events[first + place]
        fields[0], fields[1], fields[2] = event.kind, event.seat, event.audience
        fields[3], fields[4], fields[5], fields[6] = event.a, event.b, event.c, event.d
    found.source[count], found.chance[count] = row, chance
    found.told[count], found.hashes[count] = told, total
    found.first_events[count + 1], found.slots[slot] = first + log.count, count + 1
    return count + 1


@rule
def next_bits(bits: int) -> int:
    return scramble(uint64(bits + uint64(GOLDEN_GAMMA)))


@rule
def as_seed(bits: int) -> int:
    return int(bits >> uint64(1))


@rule
def untried_results(script: Script) -> int:
    """How many results of the last move's draws come after those that it got."""
    untried = 0
    for draw in range(script.drawn):
        untried += script.bounds[draw] - 1 - script.results[draw]
    return untried


@rule
def chance_of(script: Script) -> float:
    ways = 1.0
    for draw in range(script.drawn):
        ways *= script.bounds[draw]
    return 1 / ways


@rule
def turn_script(script: Script) -> None:
    """Go on to the next sequence of results, as an odometer does. There must be one."""
    draw = script.drawn - 1
    while script.results[draw] == script.bounds[draw] - 1:
        script.results[draw] = 0
        draw -= 1
    script.results[draw] += 1


@rule
def same_words(first: Cells, second: Cells) -> bool:
    word = 0
    while word < len(first) and first[word] == second[word]:
        word += 1
    return word == len(first)


@rule
def keep(scratch: ScratchState, chance: float, found: Found, first: int, count: int) -> int:
    """Add the scratch position to the outcomes from `first` on, or its chance to an equal one."""
    scratch.plain[0].seed = scratch.plain[0].generator = 0
    for place in range(first, count):
        if same_words(scratch.words, found.words[place]):
            found.chance[place] += chance
            return count
    for word in range(len(scratch.words)):
        found.words[count, word] = scratch.words[word]
    found.chance[count] = chance
    return count + 1


class ChanceKernels:
    def __init__(self, dynamics: Dynamics, build: Callable[..., Kernel]) -> None:
        reset, apply = dynamics.reset, dynamics.apply

        @rule
        def try_move(
            state: Any, table: Any, action: int, log: Any, scratch: ScratchState, bits: int
        ) -> None:
            """The game's own seed is replaced first, so that nothing can depend on it."""
            scratch.plain[0] = state
            tried = scratch.scripted[0]
            tried.dice_script.drawn = 0
            seed_state(scratch.plain[0], as_seed(bits))
            if not is_over(state):
                apply(tried, table, action, log)

        def outcomes(
            states: Any,
            tables: Any,
            logs: Any,
            actions: Cells,
            exact: Cells,
            key: int,
            limit: int,
            samples: int,
            scratch: ScratchState,
            found: Found,
            row: int,
            stop: int,
        ) -> tuple[int, int]:
            """Work from `row` until `stop`, or until `found` is too full for another game.

            Returns the next row and the number of outcomes.
            """
            script, count = scratch.scripted[0].dice_script, 0
            while row < stop and count + max(limit, samples) <= len(found.chance):
                state, first = states[row], count
                bits = scramble(uint64(scramble(uint64(key + row)) + uint64(state.steps)))
                for draw in range(MOST_LISTED_DRAWS):
                    script.results[draw] = 0
                script.dictated, listing, tries = MOST_LISTED_DRAWS, True, 0
                while listing or tries < samples:
                    bits = next_bits(bits)
                    try_move(state, tables[0], actions[row], logs[0], scratch, bits)
                    tries += 1
                    if not listing:
                        count = keep(scratch, 1 / samples, found, first, count)
                    elif (
                        script.drawn > MOST_LISTED_DRAWS or tries + untried_results(script) > limit
                    ):
                        script.dictated, listing, tries, count = 0, False, 0, first
                    else:
                        count = keep(scratch, chance_of(script), found, first, count)
                        if not untried_results(script):
                            break
                        turn_script(script)
                exact[row] = listing
                for place in range(first, count):
                    bits = next_bits(bits)
                    seed_state(found.states[place], as_seed(bits))
                    found.source[place] = row
                row += 1
            return row, count

        def follow(scripted: Any, tables: Any, logs: Any, action: int) -> None:
            """Make a move, or a `DEAL` in a blank state, with the results in the state's script."""
            state = scripted[0]
            if action == DEAL:
                reset(state, tables[0], 0, logs[0])
            else:
                apply(state, tables[0], action, logs[0])

        def branches(
            states: Any,
            tables: Any,
            logs: Any,
            actions: Cells,
            scratch: ScratchState,
            found: FoundBranches,
            row: int,
            most_tries: float,
        ) -> tuple[int, int, float]:
            """List every outcome of the moves from `row` on, until `found` is full.

            Returns the next row, the number of outcomes, and the tries. It gives up at once if it
            would need more than `most_tries`, and then returns how many.
            """
            tried, log = scratch.scripted[0], logs[0]
            script, count, all_tries = tried.dice_script, 0, 0.0
            while row < len(states):
                first, tries, share_tried = count, 0, 0.0
                while tries == 0 or untried_results(script):
                    if tries:
                        turn_script(script)
                    scratch.plain[0] = states[row]
                    script.drawn, script.weight, log.count = 0, 1.0, 0
                    if actions[row] == DEAL:
                        reset(tried, tables[0], 0, log)
                    else:
                        apply(tried, tables[0], actions[row], log)
                    if script.drawn > MAX_SCRIPT or log.count > len(log.events):
                        return row, first, math.inf
                    share = chance_of(script)
                    tries, share_tried = tries + 1, share_tried + share
                    needed = tries / share_tried if tries >= TELLING_TRIES else tries
                    if share == 0 or all_tries + needed > most_tries:
                        return row, first, math.inf if share == 0 else all_tries + needed
                    count = keep_branch(scratch, log, row, share * script.weight, found, count)
                    if count < 0:
                        return row, first, all_tries
                for draw in range(script.drawn):
                    script.results[draw] = 0
                row, all_tries = row + 1, all_tries + tries
            return row, count, all_tries

        self.outcomes, self.follow = build(outcomes), build(follow)
        self.branches = build(branches)
