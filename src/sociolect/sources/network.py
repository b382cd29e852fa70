"""The first layers of a pretrained transformer, with its tokenizer. This imports PyTorch."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sociolect._base.arrays import Floats32
from sociolect._base.errors import SociolectError
from sociolect.methods.devices import open_device
from sociolect.sources.int8 import quantise

_WINDOW = 256  # tokens
# On a CPU a batch should fit its cache, and on a GPU keep it busy.
_TOKENS_ON_A_CPU, _TOKENS_ON_A_GPU = 512, 16_384
# Keys of a configuration that could have code, or other weights, loaded.
_UNSAFE = ("auto_map", "attn_implementation", "quantization_config", "transformers_weights")


class Network:
    def __init__(self, folder: Path, layers: int, device: torch.device) -> None:
        self.device = device
        self.batch_size = _TOKENS_ON_A_CPU if device.type == "cpu" else _TOKENS_ON_A_GPU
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
        self.model = model.eval().to(device)
        quantise(self.model)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # An author's "<s>" is text.
        # RoBERTa keeps two positions for itself.
        self.window = min(_WINDOW, getattr(config, "max_position_embeddings", _WINDOW) - 2)
        trial = self.tokenizer.encode("a")
        text = [place for place, mark in enumerate(trial.special_tokens_mask) if not mark]
        self.opening, self.closing = trial.ids[: text[0]], trial.ids[text[-1] + 1 :]
        last = self.tokenizer.get_vocab_size() - 1
        self.width = self.sums(np.array([[*trial.ids, last]])).shape[1]

    def windows(self, passages: Sequence[str]) -> Iterator[tuple[int, NDArray]]:
        """Each passage's number with its tokens, in as many equal windows as they need."""
        room = self.window - len(self.opening) - len(self.closing)
        for start in range(0, len(passages), 1024):
            batch = list(passages[start : start + 1024])
            encoded = self.tokenizer.encode_batch_fast(batch, add_special_tokens=False)
            for number, ids in enumerate((one.ids for one in encoded), start):
                for part in np.array_split(ids, -(-len(ids) // room)) if ids else ():
                    yield number, np.array([*self.opening, *part, *self.closing], np.int32)

    def sums(self, windows: NDArray) -> Floats32:
        """The sum of the token states of each window. They are equally long: none is padded."""
        with torch.inference_mode():
            ids = torch.from_numpy(windows).to(self.device, torch.int64)
            return self.model(input_ids=ids)[0].sum(dim=1).cpu().numpy()


@lru_cache(maxsize=4)
def load_network(folder: Path, sha256: str, layers: int, device: str) -> Network:
    """`sha256` tells the cache when the folder has changed."""
    opened = open_device(device)
    try:
        return Network(folder, layers, opened)
    except (MemoryError, torch.OutOfMemoryError):
        raise
    except Exception as error:  # tokenizers raises nothing narrower.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SociolectError(
            f"{folder} cannot be used as an encoder: {cause}. Give a text encoder of BERT's or "
            "RoBERTa's kind, such as hf:distilbert/distilroberta-base."
        ) from error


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
