"""The systems that sociolect is timed against, as one would write them without it.

python peers.py train METHOD PAN_FOLDER MODEL
python peers.py predict MODEL PAN_FOLDER ANSWERS.csv
"""

import csv
import pickle
import sys
from pathlib import Path

import numpy as np
import stopwordsiso
from pan_folders import read
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC, LinearSVR

TERM = r"https?://\S+|[#@]?\w+(?:['’-]\w+)*|[:;=]-?[()dp]|[^\w\s]"


class Ngram:
    """The peer: N-GrAM, the winner of PAN 2017."""

    def fit(self, texts, labels):
        self.vectorizer = make_union(
            TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
            TfidfVectorizer(analyzer="char", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
        )
        rows = self.vectorizer.fit_transform(texts)
        self.models = [LinearSVC().fit(rows, y) for y in labels[:2]]
        self.models += [LinearSVR().fit(rows, y.astype(float)) for y in labels[2:]]
        return self

    def predict(self, texts):
        rows = self.vectorizer.transform(texts)
        return [model.predict(rows) for model in self.models]


class SoaLsa:
    def fit(self, texts, labels):
        self.vectorizer = CountVectorizer(token_pattern=TERM)
        counts = self.vectorizer.fit_transform(texts)
        self.frequent = np.flatnonzero(np.ravel(counts.sum(axis=0)) >= 5)
        counts = counts[:, self.frequent]
        self.lsa = make_pipeline(TfidfTransformer(), TruncatedSVD(100, random_state=0))
        concepts, frequencies = self.lsa.fit_transform(counts), normalize(counts, "l1")
        damped = frequencies.log1p() / np.log(2)
        self.models = []
        for y in labels:
            weights = damped.T @ (y[:, None] == np.unique(y))
            weights = normalize(normalize(weights, "l1", axis=0), "l1")
            rows = np.hstack([normalize(concepts), normalize(frequencies @ weights)])
            self.models.append((weights, LinearSVC(C=10).fit(rows, y)))
        return self

    def predict(self, texts):
        counts = self.vectorizer.transform(texts)[:, self.frequent]
        concepts, frequencies = normalize(self.lsa.transform(counts)), normalize(counts, "l1")
        return [
            svm.predict(np.hstack([concepts, normalize(frequencies @ weights)]))
            for weights, svm in self.models
        ]


class Ensemble:
    def fit(self, texts, labels):
        self.words = TfidfVectorizer(ngram_range=(1, 3), min_df=2)
        self.characters = TfidfVectorizer(analyzer="char", ngram_range=(3, 7), min_df=2)
        texts = without_stop_words(texts)
        words, characters = self.words.fit_transform(texts), self.characters.fit_transform(texts)
        self.models = [
            (
                regression().fit(words, y),
                make_pipeline(SelectKBest(chi2, k=5000), regression()).fit(characters, y),
            )
            for y in labels
        ]
        return self

    def predict(self, texts):
        texts = without_stop_words(texts)
        words, characters = self.words.transform(texts), self.characters.transform(texts)
        return [
            one.classes_[(one.predict_proba(words) + other.predict_proba(characters)).argmax(1)]
            for one, other in self.models
        ]


def regression():
    return OneVsRestClassifier(LogisticRegression(solver="liblinear"))


def without_stop_words(texts):
    stop_words = stopwordsiso.stopwords("en")
    return [
        " ".join(word for word in text.split() if word.lower().strip(".,!?:;") not in stop_words)
        for text in texts
    ]


def train(method, folder, model):
    _, texts, labels = read(folder)
    labels = np.array(labels)
    fitted = {"ngram": Ngram, "soa-lsa": SoaLsa, "ensemble": Ensemble}[method]().fit(texts, labels)
    Path(model).write_bytes(pickle.dumps(fitted))


def predict(model, folder, answers):
    authors, texts, _ = read(folder)
    columns = pickle.loads(Path(model).read_bytes()).predict(texts)
    with Path(answers).open("w", newline="") as file:
        csv.writer(file).writerows(zip(authors, *columns, strict=True))


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
