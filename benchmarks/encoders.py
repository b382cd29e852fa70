"""Which encoder to recommend, and what its shortcuts gain in time and lose in accuracy.

    encoders.py [english] [multilingual] [shortcuts] [speed]

The scores are AUC or r in five folds. Candidates are compared alone, on the first 800 characters of
500 authors, and shortcuts in the blend. This downloads the encoders.
"""

import sys
import time

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from source_trials import Cached, five_folds, scores, shown, study
from transformers import AutoModel, AutoTokenizer

from sociolect.methods.source import ColumnGroup, Source
from sociolect.solvers.bayesian_ridge import BayesianRidge
from sociolect.sources.encoder import LAYERS, MOST_CHARACTERS, EncoderSource
from sociolect.sources.encoder_files import fetch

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

    def __init__(self, batch: int = 32, is_sorted: bool = True) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENGLISH)
        self.model = AutoModel.from_pretrained(ENGLISH).eval()
        self.groups = [ColumnGroup("", (), self.model.config.hidden_size)]
        self.batch, self.is_sorted = batch, is_sorted

    @torch.inference_mode()
    def columns(self, texts):
        documents = [(row, one) for row, text in enumerate(texts) for one in text.split("\x1e")]
        if self.is_sorted:
            documents.sort(key=lambda pair: len(self.tokenizer.tokenize(pair[1])))
        sums, tokens = torch.zeros(len(texts), self.groups[0].width), torch.zeros(len(texts), 1)
        for start in range(0, len(documents), self.batch):
            rows, batch = zip(*documents[start : start + self.batch], strict=True)
            inputs = self.tokenizer(list(batch), padding=True, truncation=True, return_tensors="pt")
            mask = inputs["attention_mask"][..., None].float()
            sums.index_add_(0, torch.tensor(rows), (self.model(**inputs)[0] * mask).sum(dim=1))
            tokens.index_add_(0, torch.tensor(rows), mask.sum(dim=1))
        return (sums / tokens).numpy()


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
    """In processor time on one core, with loading left out."""
    torch.set_num_threads(1)
    ours = encoder(ENGLISH).source
    rivals = {"batches of 32": Plain(32, False), "sorted batches of 8": Plain(8)}
    for name, authors in {"worry": 48, "chat": 16}.items():
        texts, seconds = study(name, ["gender"], authors).texts, {}
        ours.columns(texts)  # The kernel of each shape is made once for a whole corpus.
        for label, source in {"ours": ours, **rivals}.items():
            start = time.process_time()
            source.columns(texts)
            seconds[label] = time.process_time() - start
        ratios = ", ".join(f"{seconds[one] / seconds['ours']:.1f}x {one}" for one in rivals)
        print(f"{name}: {sum(map(len, texts)) / seconds['ours']:,.0f} characters/s, {ratios}")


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
