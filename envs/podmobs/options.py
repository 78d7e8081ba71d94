"""Podmobs' options."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from ..contract import FromFile, Options
from ..errors import CardclashError
from ..userfiles.place import quoted
from .card_table import beyond_columns
from .cards import CardSet, as_document, with_copies
from .files.reading import read_cards, shipped_cards
from .generator.seeds import seed_runs, seeds_text
from .generator.sets import generate_cards
from .state import ABILITIES, AP_PER_TURN, HAND, ITEMS, LAST_ROUND, SEATS, SUPPORT, TEAM

MOST_ROUNDS, MOST_AP = 100, 6


class PodmobsOptions(Options):
    """The options of Podmobs. Any file is read at once, so the fields hold cards and no paths.

    Attributes:
        players: How many players there are.
        cards: The user's card set, or None for the shipped one.
        card_seeds: The seeds of the generated sets that games draw from, or None.

    The rest are house rules, which the game's page lists.
    """

    #: Whether the id's observation describes every effect.
    is_open: ClassVar[bool] = False

    players: int = Field(default=2, ge=2, le=SEATS, description="How many players there are")
    cards: Annotated[CardSet | None, FromFile("Card set", "The shipped cards")] = Field(
        default=None,
        description="A card set in place of the shipped one: a CSV, xlsx, TOML or JSON file, "
        "a mapping or a `CardSet`",
    )
    card_seeds: str | None = Field(
        default=None,
        description="Seeds such as `0..99999`. Each game draws one, and plays the set generated "
        "from it",
    )
    card_effects: Literal["basic", "all"] | None = Field(
        default=None,
        description="The effects of those sets: `basic`, or `all`, which `podmobs_open` takes "
        "by default",
    )
    snake_draft: bool = Field(
        default=True, description="Whether the draft's order reverses after each round"
    )
    ap_per_turn: int = Field(default=AP_PER_TURN, ge=1, le=MOST_AP, description="AP for a turn")
    first_turn_ap: int | None = Field(
        default=None, ge=1, le=MOST_AP, description="AP for the game's first turn, if it differs"
    )
    hand_size: int = Field(
        default=HAND, ge=1, le=SUPPORT, description="Support cards that a hand refills to"
    )
    mana_per_turn: int = Field(default=1, ge=0, le=5, description="Mana that a mob regains a turn")
    mana_in_reserve: bool = Field(default=False, description="Whether reserves regain mana too")
    one_attack_per_mob: bool = Field(
        default=False,
        description="Whether each mob attacks at most once a turn, even if swapped out and back",
    )
    chart_column: Literal["attacker", "defender", "both"] = Field(
        default="attacker", description="Whose column of the chart decides a match-up"
    )
    ability_matchups: bool = Field(
        default=True, description="Whether match-ups change an ability's damage"
    )
    abilities_once: bool = Field(
        default=False, description="Whether an ability works only once, as an item does"
    )
    lucky_draw: bool = Field(default=True, description="Whether the Lucky Draw is played")
    lucky_damage_to: Literal["anyone", "enemy", "ally"] = Field(
        default="anyone", description="Whom the Lucky Draw's 2 may hit"
    )
    lucky_card_from: Literal["deck", "leftovers"] = Field(
        default="deck",
        description="Whether its 3 draws from one's deck, or from the cards that nobody took",
    )
    max_rounds: int = Field(
        default=LAST_ROUND,
        ge=1,
        le=MOST_ROUNDS,
        description="Turns of each player after which the most health wins",
    )

    @property
    def card_set(self) -> CardSet:
        """The set that is played with, with a card for each copy."""
        return with_copies(self.written_cards)

    @property
    def written_cards(self) -> CardSet:
        """That set as it was written: the user's, or else the shipped one."""
        if self.card_seeds is not None:
            raise CardclashError(
                "with card_seeds each game has its own cards; give one set as cards"
            )
        return self.cards or shipped_cards()

    @property
    def draws_all_effects(self) -> bool:
        """Whether the sets of `card_seeds` go beyond the columns."""
        return self.is_open and self.card_effects != "basic"

    @property
    def opening_ap(self) -> int:
        """The AP of the game's first turn."""
        return self.first_turn_ap or self.ap_per_turn

    def shipped_cards_in_use(self) -> Any:
        return None if self.cards or self.card_seeds else as_document(shipped_cards())

    def in_game(self, state: Any) -> Self:
        return self if self.card_seeds is None else self.with_generated(state.drawn.seed)

    def with_generated(self, seed: int) -> Self:
        """Fix the set that `card_seeds` would otherwise draw.

        Args:
            seed: That set's seed.

        Returns:
            The options with the set as their `cards`.
        """
        cards = generate_cards(seed, "all" if self.draws_all_effects else "basic")
        return self.model_copy(update={"cards": cards, "card_seeds": None, "card_effects": None})

    @field_validator("cards", mode="before")
    @classmethod
    def _read_cards(cls, source: Any) -> CardSet | None:
        """An unedited copy of the shipped set is the shipped set, to checkpoints too."""
        cards = None if source is None else read_cards(source)
        return None if cards is None or cards == shipped_cards() else cards

    @field_serializer("cards")
    def _write_cards(self, cards: CardSet | None) -> Any:
        return None if cards is None else as_document(cards)

    @field_validator("card_seeds", mode="before")
    @classmethod
    def _read_seeds(cls, given: Any) -> str | None:
        return None if given is None else seeds_text(seed_runs(given))

    @model_validator(mode="after")
    def _check_seeds(self) -> Self:
        if self.card_seeds and self.cards:
            raise CardclashError("give cards or card_seeds, as a game has only one set")
        if self.card_effects and not self.card_seeds:
            raise CardclashError("card_effects is about generated sets, so it needs card_seeds")
        if self.card_effects == "all" and not self.is_open:
            raise CardclashError("podmobs cannot describe all effects: play podmobs_open")
        return self

    @model_validator(mode="after")
    def _check_cards(self) -> Self:
        if self.cards is None:
            return self
        if not self.is_open and (names := beyond_columns(self.cards)):
            others = f" and {len(names) - 1} more" if names[1:] else ""
            raise CardclashError(
                f"the observation of podmobs cannot describe the effects of {quoted(names[0])}"
                f"{others}: play these cards in podmobs_open"
            )
        has = [len(kind) for kind in vars(with_copies(self.cards)).values()]
        needs = [each * self.players for each in (TEAM, ABILITIES, ITEMS)]
        if any(found < needed for found, needed in zip(has, needs, strict=True)):
            counts = "{} mobs, {} abilities and {} items".format
            raise CardclashError(
                f"{self.players} players need {counts(*needs)}, "
                f"and this card set has {counts(*has)}"
            )
        return self


class OpenOptions(PodmobsOptions):
    """Those of `podmobs_open`, which takes any cards."""

    is_open: ClassVar[bool] = True

    cards: Annotated[
        CardSet | None, FromFile("Card set", "The shipped cards", presets=lambda: ["carnival"])
    ] = Field(
        default=None,
        description="A card set in place of the shipped one: `carnival`, a CSV, xlsx, TOML or JSON "
        "file, a mapping or a `CardSet`",
    )
