"""A `model.zip` saved by Cardclash 0.1.0 names `CardPolicy` here, so this module must stay."""

from .sb3_overrides import CardPolicy as CardPolicy
