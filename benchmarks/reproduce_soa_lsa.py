"""Tables 3 and 4 of Álvarez-Carmona et al. (PAN 2015) beside ours: 10-fold accuracy in percent.

Every author is on their own, as in the paper. Ours is the mean over several draws of the folds.
"""

import argparse

import numpy as np
from harness import data

import sociolect

VARIANTS = ["bow", "soa", "lsa", "lsa+soa"]
PAPER = {
    ("gender", "en"): (74.0, 70.9, 74.3, 78.3),
    ("gender", "es"): (84.0, 74.0, 91.0, 91.0),
    ("gender", "it"): (76.3, 73.7, 86.8, 86.8),
    ("gender", "nl"): (82.4, 91.1, 91.2, 91.2),
    ("age", "en"): (74.8, 68.2, 78.9, 79.6),
    ("age", "es"): (80.0, 74.0, 81.0, 82.0),
}


def accuracies(language, variant, seeds):
    names = [target for target, its_language in PAPER if its_language == language]
    corpus = sociolect.read_corpus(data(f"pan15/{language}"), targets=names)
    options = {"methods": ["soa-lsa"], "folds": 10, "group": "none"}
    values = {name: [] for name in names}
    for seed in range(seeds):
        result = sociolect.evaluate(corpus, settings={"variant": variant}, seed=seed, **options)
        for row in result.table().iter_rows(named=True):
            if row["measure"] == "accuracy" and row["target"] in values:
                values[row["target"]].append(row["value"])
    return {(name, language): 100 * np.mean(values[name]) for name in names}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--variants", nargs="+", default=VARIANTS, choices=VARIANTS)
    options = parser.parse_args()
    columns = []
    for variant in options.variants:
        ours = {}
        for language in dict.fromkeys(language for _, language in PAPER):
            ours |= accuracies(language, variant, options.seeds)
        columns.append([(ours[key], PAPER[key][VARIANTS.index(variant)]) for key in PAPER])
    table = np.transpose(columns, (1, 0, 2))
    print(f"Ours (the paper's), mean of {options.seeds} seeds")
    print(" " * 10 + "".join(f"{variant:>14}" for variant in options.variants))
    for name, row in zip([*map(" ".join, PAPER), "mean"], [*table, table.mean(0)], strict=True):
        print(f"{name:10}" + "".join(f"{ours:7.1f} ({paper:.1f})" for ours, paper in row))


if __name__ == "__main__":
    main()
