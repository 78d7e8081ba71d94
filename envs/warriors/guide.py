"""The rules of Warriors for a player, as the options make them."""

from .options import WarriorsOptions


def how_to_play(options: WarriorsOptions) -> list[str]:
    line_up = "Your line-up is the four hidden cards that you draw, one of each suit."
    if options.hand_size > 1:
        line_up = (
            f"You hold {options.hand_size} hidden cards of each of four suits, and commit one of "
            "each to your line-up. You draw new ones while the piles last."
        )
    return [
        "Silver and Bronze fight seven battles. The higher total takes a disc, and more discs win.",
        f"{line_up} Each suit has the numbers 0 to 13.",
        "A card scores its number once for every card in the line-up with that number, so 7, 7, 7, "
        "2 scores 21 + 21 + 21 + 2. A 0 is a Shape Shifter, and takes any number that you like.",
        "Whoever won the last battle holds the Spell Dice. With a 1, 12 or 13 in the line-up they "
        "may cast a spell: one die multiplies the score of one card with the highest number.",
        "The cards of a battle are set aside, and never come back.",
    ]
