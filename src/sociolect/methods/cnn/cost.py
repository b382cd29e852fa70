"""How long a fit takes, roughly."""

import torch

from sociolect.methods.cnn.epochs import PATIENCE_IN_STEPS
from sociolect.methods.cnn.settings import Settings

_CHARACTERS_PER_TOKEN = {"word": 5.5, "char": 1}
# Of the tokens of a batch, the share that is distinct.
_DISTINCT = {"word": 0.3, "char": 0.15}
_EPOCHS_OF_GAIN = 3
# What the rest of a step costs for each token and filter tap, in multiply-adds.
_POOLING_COST = 40
# Multiply-adds a second. For a GPU this is cautious: an H100 needs a fifth of the time.
_CORE_SPEED, _GPU_SPEED = 35e9, 2e12
_SECONDS_PER_STEP = 0.003


def seconds_per_network(settings: Settings, characters: int, device: torch.device) -> float:
    tokens = characters / _CHARACTERS_PER_TOKEN[settings.input]
    steps = max(1, tokens / (settings.length * settings.batch))
    epochs = min(
        settings.epochs, _EPOCHS_OF_GAIN + max(settings.patience, PATIENCE_IN_STEPS / steps)
    )
    distinct = 1 if settings.dropout_per == "token" else _DISTINCT[settings.input]
    taps = sum(width * count for width, count in settings.filters_by_width())
    work = tokens * taps * (distinct * settings.dimensions + _POOLING_COST)
    speed = _CORE_SPEED * torch.get_num_threads() ** 0.8 if device.type == "cpu" else _GPU_SPEED
    return epochs * (work / speed + steps * _SECONDS_PER_STEP)
