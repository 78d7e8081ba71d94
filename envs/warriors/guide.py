"""The rules of Warriors for a player, as the options make them."""

from .options import WarriorsOptions

TIES = {
    "none": "A tie gives no disc.",
    "highest_card": "A tie goes to the highest card, then to the next highest, and so on.",
    "spell_dice": "A tie goes to whoever holds the Spell Dice.",
}
DRAWS = {
    "none": "equal discs draw",
    "spell_dice": "with equal discs, whoever holds the Spell Dice wins",
}


def how_to_play(options: WarriorsOptions) -> list[str]:
    line_up = "Your line-up is the four hidden cards that you draw, one of each suit."
    if options.hand_size > 1:
        line_up = (
            f"You hold {options.hand_size} hidden cards of each of four suits, and commit one of "
            "each to your line-up. You draw new ones while the piles last."
        )
    shapes = "that you like" if options.shift_to_used else "that is not set aside in its suit"
    first = "nobody" if options.first_spell_dice == "nobody" else options.first_spell_dice.title()
    multiplied = "every card" if options.spell_on_all else "one card"
    return [
        "Silver and Bronze fight seven battles. The higher total takes a disc. "
        f"{TIES[options.tie_break]} More discs win, and {DRAWS[options.game_tie_break]}.",
        f"{line_up} Each suit has the numbers 0 to 13.",
        "A card scores its number once for every card in the line-up with that number, so 7, 7, 7, "
        f"2 scores 21 + 21 + 21 + 2. A 0 is a Shape Shifter, and takes any number {shapes}.",
        f"Whoever won the last battle holds the Spell Dice, and at first {first} does. With a 1, "
        "12 or 13 in the line-up its holder may cast a spell: one die multiplies the score of "
        f"{multiplied} with the highest number.",
        "The cards of a battle are set aside, and never come back.",
    ]
