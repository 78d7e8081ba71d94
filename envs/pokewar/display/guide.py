"""PokéWar's rules for a player, as the options make them."""

from ..options import PokeWarOptions
from .text import quiet_spell


def _evolution(options: PokeWarOptions) -> str:
    if not options.lock_evolutions:
        return "An evolution may fight at once, like any other Pokémon."
    times = "once" if options.max_retreats == 1 else f"up to {options.max_retreats} times"
    retreat = (
        f", or pay its retreat cost in cards from your deck to shuffle it back ({times} a bout)"
    )
    return (
        "An evolution is locked until the Pokémon that it evolves from has been played. Discard "
        f"it{retreat if options.max_retreats else ''}. Then play another."
    )


def how_to_play(options: PokeWarOptions) -> list[str]:
    laid = "the top card of their deck"
    if options.hand_size > 1:
        laid = f"a card from a hidden hand of {options.hand_size}"
    damage = " Attacks do just their printed damage." * options.base_damage_only
    new_deck = "is shuffled to make the new deck"
    if not options.shuffle_winners:
        new_deck = "is turned over unshuffled to make the new deck, so both then know that order"
    return [
        f"Whoever runs out of Pokémon loses. In each bout both players lay {laid} face down, and "
        "both cards are turned up. Both know what each deck holds, but not its order.",
        _evolution(options),
        "A Pokémon that is weak to the other's type is knocked out. Failing that, if only one "
        "resists the other, the other is knocked out.",
        "Failing that they fight. A coin picks the leader, and each acts twice, with its Power and "
        f"its attacks in order. Damage that reaches a Pokémon's HP knocks it out.{damage}",
        "The knocked out go to the Loser pile for good. The others go to the Winner pile, which "
        f"{new_deck}. After {quiet_spell(options)} without a loss, more cards win.",
    ]
