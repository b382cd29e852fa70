"""A made-up corpus for the demo. Its labels sway the choice of words by invented rules."""

import random

import polars as pl

_SPELLINGS = {
    "north": ["colour", "flat", "queue", "biscuits", "lorry", "cheers"],
    "south": ["color", "apartment", "line", "cookies", "truck", "thanks"],
    "islands": ["hue", "bach", "tramp", "lollies", "ute", "ta"],
}
# Arbitrary on purpose: no claim about real women or men is intended.
_TOPICS = {
    "female": ["the telescope", "my kayak", "the chess club", "a lighthouse", "the glacier"],
    "male": ["the orchard", "my accordion", "the pottery class", "a windmill", "the marsh"],
}
_CURIOUS = ["I wonder about", "Never tried", "Just discovered", "Can't stop reading about"]
_SETTLED = ["Back to", "Same as always with", "Another day with", "Nothing new at"]
_TIMES = ["today", "this morning", "again", "after work", "on Sunday", "in the rain", "at last"]
_ENDINGS = [".", ".", "!", "!!", " :)", " 😊", "...", "?", " #weekend", " @friend"]


def made_up_posts(authors: int, seed: int, prefix: str = "made-up") -> pl.DataFrame:
    """A row per post, with `author`, `lang`, `gender`, `variety`, `open` and `text`."""
    chance = random.Random(seed)

    def lean(own: str, lists: dict[str, list[str]], strength: float) -> str:
        return chance.choice(lists[own if chance.random() < strength else chance.choice([*lists])])

    rows = []
    for number in range(authors):
        gender, variety = [*_TOPICS][number % 2], [*_SPELLINGS][number % 3]
        openness = round(chance.uniform(-0.5, 0.5), 1)
        for _ in range(chance.randint(8, 30)):
            opening = chance.choice(
                _CURIOUS if chance.random() < 0.5 + 0.6 * openness else _SETTLED
            )
            topic, word = lean(gender, _TOPICS, 0.3), lean(variety, _SPELLINGS, 0.4)
            text = f"{opening} {topic} {chance.choice(_TIMES)}, {word}{chance.choice(_ENDINGS)}"
            rows.append((f"{prefix}-{number + 1:03}", "en", gender, variety, openness, text))
    return pl.DataFrame(rows, ["author", "lang", "gender", "variety", "open", "text"], orient="row")
