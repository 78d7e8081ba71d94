from ..inference import value_wiring as value_wiring
