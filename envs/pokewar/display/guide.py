"""PokéWar's rules for a player, as the options make them."""

from ..options import PokeWarOptions


def how_to_play(options: PokeWarOptions) -> list[str]:
    laid = "the top card of their deck"
    if options.hand_size > 1:
        laid = f"a card from a hidden hand of {options.hand_size}"
    return [
        f"Whoever runs out of Pokémon loses. In each bout both players lay {laid} face down, and "
        "both cards are turned up. Both know what each deck holds, but not its order.",
        "An evolution is locked until the Pokémon that it evolves from has been played. Discard "
        "it, or pay its retreat cost in cards from your deck to shuffle it back. Then play "
        "another.",
        "A Pokémon that is weak to the other's type is knocked out. Failing that, if only one "
        "resists the other, the other is knocked out.",
        "Failing that they fight. A coin picks the leader, and each acts twice, with its Power and "
        "its attacks in order. Damage that reaches a Pokémon's HP knocks it out.",
        "The knocked out go to the Loser pile for good. The others go to the Winner pile, which "
        "becomes the new deck. After 30 bouts without a loss, more cards win.",
    ]
