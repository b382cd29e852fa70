"""Which encoder to recommend, and what its shortcuts gain in time and lose in accuracy.

    encoders.py [english] [multilingual] [shortcuts] [speed]

The scores are AUC or r in five folds. Candidates are compared alone, on the first 800 characters of
500 authors, and shortcuts in the blend. This downloads the encoders.
"""

import sys
import time
from functools import partial
from timeit import repeat

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from source_trials import Cached, five_folds, scores, shown, study
from transformers import AutoModel, AutoTokenizer

from sociolect.methods.devices import open_device
from sociolect.methods.source import ColumnGroup, Source
from sociolect.solvers.bayesian_ridge import BayesianRidge
from sociolect.sources.encoder import LAYERS, MOST_CHARACTERS, EncoderSource
from sociolect.sources.encoder_files import fetch

DEVICE = open_device("auto")
ENGLISH = "distilbert/distilroberta-base"
IN_ENGLISH = {"worry": ["gender", "age:number", "worry:number"], "chat": ["gender", "age:number"]}
IN_SPANISH = {"learners": ["gender"], "parliament": ["gender", "born:number"]}
CANDIDATES = {
    "english": [ENGLISH, "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"],
    "multilingual": [
        "FacebookAI/xlm-roberta-base",
        "distilbert/distilbert-base-multilingual-cased",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ],
}


class Plain(Source):
    """The whole model in transformers, as its documentation has it: padded batches of documents."""

    def __init__(self, batch: int, is_sorted: bool = True, dtype=torch.float32, **config) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENGLISH)
        self.model = AutoModel.from_pretrained(ENGLISH, dtype=dtype, **config).eval().to(DEVICE)
        self.groups = [ColumnGroup("", (), self.model.config.hidden_size)]
        self.batch, self.is_sorted = batch, is_sorted

    @torch.inference_mode()
    def columns(self, texts):
        owners = [row for row, text in enumerate(texts) for _ in text.split("\x1e")]
        ids = self.tokenizer("\x1e".join(texts).split("\x1e"), truncation=True)["input_ids"]
        documents = list(zip(owners, ids, strict=True))
        if self.is_sorted:
            documents.sort(key=lambda pair: len(pair[1]))
        sums = torch.zeros(len(texts), self.groups[0].width, device=DEVICE)
        tokens = torch.zeros(len(texts), 1, device=DEVICE)
        for start in range(0, len(documents), self.batch):
            rows, batch = zip(*documents[start : start + self.batch], strict=True)
            inputs = self.tokenizer.pad({"input_ids": list(batch)}, return_tensors="pt").to(DEVICE)
            rows = torch.tensor(rows, device=DEVICE)
            mask = inputs["attention_mask"][..., None].float()
            sums.index_add_(0, rows, (self.model(**inputs)[0] * mask).sum(dim=1))
            tokens.index_add_(0, rows, mask.sum(dim=1))
        return (sums / tokens).numpy(force=True)


def encoder(name: str, layers: int = LAYERS) -> Cached:
    source = EncoderSource(name, fetch(f"hf:{name}"), layers)
    return Cached(source, f"{name}, {layers} layers, {MOST_CHARACTERS} characters")


def alone(name: str, studies: dict[str, list[str]]):
    source = encoder(name)
    for corpus, targets in studies.items():
        dataset = study(corpus, targets, 500)
        rows = source.columns([text[:800] for text in dataset.texts])
        for target in dataset.targets:
            own, labels = rows[target.known], target.values[target.known]
            folds, found = np.arange(len(own)) % 5, np.zeros(len(own))
            for fold in range(5):
                centred = StandardScaler().fit(own[folds != fold]).transform(own)
                ridge = BayesianRidge(centred[folds != fold], [rows.shape[1]])
                weights = ridge.weights(labels[folds != fold, None])[:, 0]
                found[folds == fold] = centred[folds == fold] @ weights
            merit = (
                roc_auc_score(labels, found) if target.classes else np.corrcoef(labels, found)[0, 1]
            )
            yield f" {corpus} {target.name} {merit:.3f}"


def compare(studies: dict[str, list[str]], authors: int, sources) -> None:
    datasets = {name: study(name, targets, authors) for name, targets in studies.items()}
    for source in [None, *sources]:
        print(source.name if source else "no encoder")
        for name, dataset in datasets.items():
            found = scores(dataset, [source] if source else [], five_folds(dataset))
            print(f"  {name}: {shown(found, 'AUC', 'correlation')}", flush=True)


def speed() -> None:
    """With loading left out: on a GPU if there is one, or else in processor time on one core."""
    if DEVICE.type == "cpu":
        torch.set_num_threads(1)
        clock, rounds, studies = time.process_time, 1, {"worry": 48, "chat": 16}
        rivals = {"batches of 32": Plain(32, False), "sorted batches of 8": Plain(8)}
    else:
        clock, rounds, studies = time.perf_counter, 3, {"worry": None, "chat": None}
        rivals = {"sorted batches of 128": Plain(128)}
        for size in 128, 512:
            rivals[f"sorted batches of {size} in float16"] = Plain(size, dtype=torch.float16)
        rivals[f"{LAYERS} layers of those"] = Plain(
            512, dtype=torch.float16, num_hidden_layers=LAYERS
        )
    ours = encoder(ENGLISH).source
    for name, authors in studies.items():
        texts = study(name, ["gender"], authors).texts
        ours.columns(texts)  # The kernel of each shape is made once for a whole corpus.
        own, *others = (
            np.median(repeat(partial(one.columns, texts), timer=clock, repeat=rounds, number=1))
            for one in (ours, *rivals.values())
        )
        print(f"{name} on {DEVICE}: {own:.3f} s, {sum(map(len, texts)) / own:,.0f} characters/s")
        for label, seconds in zip(rivals, others, strict=True):
            print(f"  {seconds / own:.1f}x {label} ({seconds:.3f} s)", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*CANDIDATES, "shortcuts", "speed"]:
        if part in CANDIDATES:
            for name in CANDIDATES[part]:
                print(
                    name, *alone(name, IN_ENGLISH if part == "english" else IN_SPANISH), flush=True
                )
        elif part == "shortcuts":
            whole = Cached(Plain(8), "the whole model in floats")
            compare(IN_ENGLISH, 800, [whole, encoder(ENGLISH), encoder(ENGLISH, layers=2)])
        else:
            speed()
