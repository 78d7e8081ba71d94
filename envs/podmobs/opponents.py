"""Where the shipped networks play soundly, as `benchmarks/house_rules/champions.py` found."""

from .options import PodmobsOptions

#: With 192 simulations its slowest moves take about 50 ms.
MASTER = "champion+search@192"


def champion(options: PodmobsOptions) -> list[str]:
    """It drafts before it sees any ability, and so for the shipped ones, which come back."""
    is_usual = options.cards is None and not (options.card_seeds or options.abilities_once)
    return ["podmobs/champion-v2"] * is_usual + ["podmobs/champion-v2+autodraft"]
