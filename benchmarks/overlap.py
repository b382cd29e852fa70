"""How often a source that was trained on some of the new authors is noticed, and what a miss costs.

Each source learns from half of a corpus. A new study then draws some of its authors from that half
and the rest from the other, or all of them from another corpus. Arguments pick sources by number.
"""

import logging
import sys

import numpy as np
import polars as pl
from harness import data
from sklearn.metrics import roc_auc_score

import sociolect
from sociolect.corpus import Target
from sociolect.sources.overlap import comparable_scores, signs_in_scores

CORPORA = {
    "worry": ("studies/worry.csv", ["gender", "age:number"], 2000),
    "chat": ("studies/chat.csv", ["gender", "age:number"], 1260),
    "tweets": ("pan17/en", ["gender", "variety"], 1400),
    "few tweets": ("pan17/es", ["gender", "variety"], 200),
    "blogs": ("blogs", ["gender", "age:number"], 1000),
    "reviews": ("pan14/reviews", ["gender"], 1400),
}
# The corpora, method and targets of each source, and the most characters that it sees of an author.
SOURCES = [
    *(([name], "stack", None, None) for name in CORPORA),
    (["worry"], "stack", ["age"], None),
    (["tweets"], "stack", ["gender"], 1000),
    (["tweets", "reviews"], "stack", ["gender"], None),
    *((["worry"], method, ["gender"], None) for method in ("ngram", "soa-lsa", "liwc")),
]
SHARES, STUDY, DRAWS = (0, 0.1, 0.25, 0.5, 1), (100, 500), 20


def halves(name: str) -> list[pl.DataFrame]:
    path, targets, count = CORPORA[name]
    corpus = sociolect.read_corpus(data(path), targets=targets)
    labels = {key: target.labels() for key, target in corpus.targets.items()}
    texts = [text[:30_000] for text in corpus.texts()]
    table = pl.DataFrame(
        {"author": [name + one for one in corpus.authors], "text": texts, **labels}
    )
    table = table.filter(pl.col("text") != "").drop_nulls().sample(count, shuffle=True, seed=0)
    return [table[: count // 2], table[count // 2 :]]


def main(sources) -> None:
    logging.disable(logging.WARNING)
    tables, chance = {name: halves(name) for name in CORPORA}, np.random.default_rng(0)
    print(f"noticed (and by how much a missed one flatters gender's AUC) at overlaps of {SHARES}")
    for names, method, targets, longest in sources:
        known = pl.concat([tables[name][0] for name in names], how="diagonal")
        posts = known.with_columns(pl.col("text").str.head(longest or 30_000).str.split("\x1e"))
        options = {"targets": targets or CORPORA[names[0]][1], "lang": "en"}
        profiler = sociolect.Profiler(method, group="none").fit(posts.explode("text"), **options)
        (model,) = profiler.models.values()
        print(f"\n{method} of {options['targets']} on {names}, {longest or 'all'} characters")
        both = pl.concat(tables[names[0]])
        (scores, sizes), half = comparable_scores(model, both["text"].to_list()), len(both) // 2
        for count in [one for one in STUDY if one <= half]:
            cells = []
            for share in SHARES:
                noticed, gain = 0, 0.0
                for _ in range(DRAWS):
                    strangers = half + chance.permutation(half)[:count]
                    inside = round(share * count)
                    rows = np.append(chance.permutation(half)[:inside], strangers[inside:])
                    own = {name: one[rows] for name, one in scores.items()}
                    if is_noticed(model, own, sizes[rows], both[rows]):
                        noticed += 1
                    elif "gender" in scores:
                        gain += auc(model, both, scores, sizes, rows)
                        gain -= auc(model, both, scores, sizes, strangers)
                cells.append(f"{noticed / DRAWS:4.0%} ({gain / max(DRAWS - noticed, 1):+.3f})")
            print(f"  {count} authors:", *cells)
        others = [name for name in CORPORA if name != names[0]]
        strangers = {name: tables[name][1][:500] for name in others}
        alarms = [
            name
            for name, own in strangers.items()
            if is_noticed(model, *comparable_scores(model, own["text"].to_list()), own)
        ]
        print(f"  false alarms on {len(others)} other corpora: {alarms or 'none'}", flush=True)


def is_noticed(model, scores, sizes, table: pl.DataFrame) -> bool:
    by_sketch = model.sketch.sign_of_overlap(table["text"])
    return bool(by_sketch) or any(signs_in_scores(model, scores, sizes, labels(table)))


def labels(table: pl.DataFrame) -> list[Target]:
    targets = []
    for column in table.drop("author", "text"):
        classes, codes = np.unique(column.to_list(), return_inverse=True)
        is_number = column.dtype.is_numeric()
        values = column.to_numpy() if is_number else codes.astype(float)
        targets.append(Target(column.name, () if is_number else tuple(classes), values))
    return targets


def auc(model, table: pl.DataFrame, scores, sizes, rows) -> float:
    blended = model.targets["gender"].calibration.blend.apply(scores["gender"][rows], sizes[rows])
    return roc_auc_score(table["gender"][rows] == "male", blended[:, 1] - blended[:, 0])


if __name__ == "__main__":
    main([SOURCES[int(number)] for number in sys.argv[1:]] or SOURCES)
