"""Tables 3 and 4 of Miculicich Werlen (PAN 2015) beside ours, with every author on their own.

The paper used the licensed LIWC dictionaries and leave-one-out, and seems to have selected its
features on all the data. Here the dictionaries are the built-in ones, and selection is inside
each of the folds.
"""

import argparse
import time

import numpy as np
from harness import data

import sociolect
from sociolect.corpus.columns import TRAITS

# Leave-one-out on the training set, and the official test.
ACCURACY = {
    "gender": {
        "en": (0.86, 0.7887),
        "nl": (0.97, 0.8125),
        "it": (0.92, 0.6389),
        "es": (0.94, 0.9205),
    },
    "age": {"en": (0.77, 0.6901), "es": (0.69, 0.6818)},
}
RMSE = {
    "en": {"lda": (0.16, 0.22, 0.16, 0.15, 0.15), "svm": (0.16, 0.21, 0.15, 0.15, 0.15)},
    "nl": {"lda": (0.14, 0.12, 0.23, 0.18, 0.16), "svm": (0.13, 0.22, 0.15, 0.12, 0.12)},
    "it": {"lda": (0.21, 0.18, 0.21, 0.18, 0.21), "svm": (0.18, 0.18, 0.16, 0.12, 0.15)},
    "es": {"lda": (0.16, 0.18, 0.15, 0.14, 0.12), "svm": (0.19, 0.20, 0.16, 0.19, 0.17)},
}


def evaluate(language, classifier, folds):
    """Each target's row of the evaluation. LDA is only tried on the traits, as in the paper."""
    corpus = sociolect.read_corpus(data(f"pan15/{language}"))
    if classifier == "lda":
        corpus = corpus.with_targets(corpus.targets[trait] for trait in TRAITS)
    start = time.perf_counter()
    table = sociolect.evaluate(
        corpus, methods=["liwc"], folds=folds, group="none", settings={"classifier": classifier}
    ).table()
    seconds = time.perf_counter() - start
    print(f"{language}, {classifier}: {len(corpus.targets)} targets in {seconds:.0f} s", flush=True)
    rows = table.iter_rows(named=True)
    return {row["target"]: row for row in rows if row["measure"].lower() in ("accuracy", "rmse")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folds", default=10, type=lambda text: text if text == "loo" else int(text)
    )
    parser.add_argument("--languages", nargs="+", default=list(RMSE), choices=list(RMSE))
    parser.add_argument("--classifiers", nargs="+", default=["svm", "lda"], choices=["svm", "lda"])
    options = parser.parse_args()
    results = {
        (language, classifier): evaluate(language, classifier, options.folds)
        for language in options.languages
        for classifier in options.classifiers
    }
    if "svm" in options.classifiers:
        print("\nTable 3, accuracy    ours   paper   official test   majority class")
        for target, published in ACCURACY.items():
            rows = {
                language: (row["value"], *published[language], row["baseline"])
                for language in options.languages
                if language in published and (row := results[language, "svm"][target])
            }
            if len(rows) > 1:
                rows["mean"] = np.mean(list(rows.values()), axis=0)
            for language, row in rows.items():
                print("{:8}{:5}{:12.3f}{:8.2f}{:16.3f}{:17.3f}".format(target, language, *row))
    print("\nTable 4, RMSE              ours   paper   guessing the mean")
    for (language, classifier), rows in results.items():
        for trait, paper in zip(TRAITS, RMSE[language][classifier], strict=True):
            ours, baseline = rows[trait]["value"], rows[trait]["baseline"]
            print(f"{language} {classifier} {trait:14}{ours:10.3f}{paper:8.2f}{baseline:20.3f}")


if __name__ == "__main__":
    main()
