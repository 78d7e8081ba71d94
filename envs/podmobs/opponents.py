"""Where the shipped networks play soundly, as `benchmarks/house_rules/champions.py` found."""

from .options import PodmobsOptions

#: With 192 simulations its slowest moves take about 50 ms.
MASTER = "champion+search@192"


def champion(options: PodmobsOptions) -> list[str]:
    """It drafts for abilities that come back."""
    return [] if options.abilities_once else ["podmobs/champion-v2"]
