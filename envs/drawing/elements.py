"""The colour and emblem of each element: Pokémon's types and Podmobs' regions."""

_LOOKS = {
    "normal colorless": ("#6d6a5c", "star"),
    "fire": ("#b8431c", "flame"),
    "water": ("#2766b0", "drop"),
    "grass": ("#38792b", "leaf"),
    "bug": ("#66751a", "leaf"),
    "electric lightning": ("#8f7200", "bolt"),
    "ice": ("#23788f", "snow"),
    "fighting": ("#96452c", "burst"),
    "poison": ("#7d3d96", "flask"),
    "ground sand": ("#8f6a26", "peaks"),
    "rock": ("#73653c", "peaks"),
    "flying": ("#566bb3", "wind"),
    "psychic": ("#a5387a", "eye"),
    "ghost": ("#55458a", "skull"),
    "void dark darkness": ("#46357a", "moon"),
    "dragon": ("#4a3fb3", "flame"),
    "steel metal": ("#5b6b7a", "shield"),
    "fairy": ("#ad4a86", "star"),
}
ELEMENTS = {name: look for names, look in _LOOKS.items() for name in names.split()}


def look_of(element: str) -> tuple[str, str]:
    return ELEMENTS.get(element.lower(), ELEMENTS["normal"])
