"""The games' ids in PettingZoo's and Gymnasium's registries.

`import cardclash` runs this and little else, so nothing here may import the engine.
"""

import gymnasium
import pettingzoo

# By import path, so that a game costs nothing until it is used.
BUILT_IN = {
    "combat-v0": "cardclash.envs.combat:COMBAT",
    "warriors-v0": "cardclash.envs.warriors:WARRIORS",
    "warriors_tactical-v0": "cardclash.envs.warriors:WARRIORS_TACTICAL",
    "dice_duel-v0": "cardclash.envs.dice_duel:DICE_DUEL",
    "dice_duel_tactical-v0": "cardclash.envs.dice_duel:DICE_DUEL_TACTICAL",
    "pokewar-v0": "cardclash.envs.pokewar:POKEWAR",
    "pokewar_tactical-v0": "cardclash.envs.pokewar:POKEWAR_TACTICAL",
    "podmobs-v0": "cardclash.envs.podmobs:PODMOBS",
    "podmobs_open-v0": "cardclash.envs.podmobs:PODMOBS_OPEN",
}


def tell_libraries(game_id: str) -> None:
    public_id, arguments = f"cardclash/{game_id}", {"game": game_id}
    pettingzoo.register("aec", public_id, "cardclash:make", kwargs=arguments)
    # Gymnasium's default wrappers would hide `action_masks()`.
    gymnasium.register(
        public_id,
        entry_point="cardclash:make_single",
        vector_entry_point="cardclash:make_vector",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=arguments,
    )


for _id in BUILT_IN:
    tell_libraries(_id)
