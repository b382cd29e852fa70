"""The first layers of a pretrained transformer, with its tokenizer. This imports PyTorch."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import transformers

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.errors import SociolectError
from sociolect.methods.devices import open_device, using
from sociolect.sources.int8 import quantise
from sociolect.sources.tokenizer import Tokenizer, Window

_WINDOW = 256  # tokens
# A batch's most tokens, and the least length of its windows as a share of the longest. On a CPU
# it should fit the cache. On a GPU it should be full, even at the cost of some padding.
_ON_A_CPU, _ON_A_GPU = (512, 1.0), (32_768, 0.75)
# Keys of a configuration that could have code, or other weights, loaded.
_UNSAFE = ("auto_map", "attn_implementation", "quantization_config", "transformers_weights")


class Network:
    def __init__(self, folder: Path, layers: int, device: torch.device) -> None:
        model = _read_model(folder, layers)
        with using(device):
            self.device, self.model = device, model.to(device)
            quantise(self.model)
        # RoBERTa keeps two positions for itself.
        positions = getattr(model.config, "max_position_embeddings", _WINDOW) - 2
        self.tokenizer = Tokenizer(folder / "tokenizer.json", min(_WINDOW, positions))
        self.width = self.sums([self.tokenizer.trial_window]).shape[1]

    def batches(self, lengths: Integers) -> Iterator[Integers]:
        """The numbers of windows that are about equally long."""
        tokens, least_share = _ON_A_CPU if self.device.type == "cpu" else _ON_A_GPU
        waiting = np.argsort(-lengths, kind="stable")
        while len(waiting):
            longest = lengths[waiting[0]]
            batch = waiting[: max(1, tokens // longest)]
            batch = batch[lengths[batch] >= least_share * longest]
            yield batch
            waiting = waiting[len(batch) :]

    @torch.inference_mode()
    def sums(self, windows: Sequence[Window]) -> Floats32:
        """The sum of the token states of each window."""
        lengths = np.array([len(window) for window in windows])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        padded = np.zeros(is_token.shape, np.int64)
        padded[is_token] = np.concatenate(windows)
        with using(self.device):
            ids, mask = (torch.from_numpy(one).to(self.device) for one in (padded, is_token))
            states = self.model(input_ids=ids, attention_mask=None if is_token.all() else mask)[0]
            return (states * mask[..., None]).sum(dim=1).numpy(force=True)


@lru_cache(maxsize=4)
def load_network(folder: Path, sha256: str, layers: int, device: str) -> Network:
    """`sha256` tells the cache when the folder has changed."""
    opened = open_device(device)
    try:
        return Network(folder, layers, opened)
    except (MemoryError, SociolectError):
        raise
    except Exception as error:  # tokenizers raises nothing narrower.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SociolectError(
            f"{folder} cannot be used as an encoder: {cause}. Give a text encoder of BERT's or "
            "RoBERTa's kind, such as hf:distilbert/distilroberta-base."
        ) from error


def _read_model(folder: Path, layers: int) -> "transformers.PreTrainedModel":
    stored = json.loads((folder / "config.json").read_bytes())
    if stored.get("model_type") not in transformers.CONFIG_MAPPING:
        raise ValueError("transformers lacks its architecture, and its own code is never run")
    safe = {key: value for key, value in stored.items() if key.lstrip("_") not in _UNSAFE}
    config = transformers.AutoConfig.for_model(**safe)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    with _quietly():
        model, loading = transformers.AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,  # It would fetch them from the hub.
            local_files_only=True,
            output_loading_info=True,
        )
    if missing := [key for key in loading["missing_keys"] if not key.startswith("pooler")]:
        raise ValueError(f"it lacks the weights {min(missing)}")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # Its work would be thrown away.
    return model.eval()


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would list every weight of the layers that are left out."""
    notes = transformers.utils.logging
    verbosity, has_bars = notes.get_verbosity(), notes.is_progress_bar_enabled()
    notes.set_verbosity_error()
    notes.disable_progress_bar()
    try:
        yield
    finally:
        notes.set_verbosity(verbosity)
        if has_bars:
            notes.enable_progress_bar()
