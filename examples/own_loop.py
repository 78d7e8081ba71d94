"""A game loop of your own against `champion`. It needs no torch."""

import cardclash

env = cardclash.make("podmobs")
champion = cardclash.load_agent("champion", "podmobs", seed=0)
env.reset(seed=0)
for player in env.agent_iter():
    _, reward, terminated, truncated, _ = env.last()
    if terminated or truncated:
        print(f"{player} gets {reward:+g}")
        env.step(None)
    elif player == "player_0":  # Your side: attack whenever that is possible.
        legal = env.view().legal_actions
        env.step(next((action for action in legal if action.startswith("attack")), legal[0]))
    else:
        env.step(champion.act(env.view()))
print("\n".join(env.narrate("player_0")[-4:]))
