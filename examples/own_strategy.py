"""A strategy of your own in a tournament. From the command line it is

python evaluate.py combat examples/own_strategy.py:save_dodges champion random
"""

import cardclash

PREFERENCES = ["power_blast", "strike", "pursue", "block", "run", "dodge", "pass", "take_hit"]


def save_dodges(view: cardclash.View) -> str:
    """Only a Dodge stops a Power Blast, so meet a Strike with anything else."""
    return min(view.legal_actions, key=PREFERENCES.index)


if __name__ == "__main__":
    print(cardclash.evaluate("combat", [save_dodges, "champion", "random"], 2000, exact=False))
