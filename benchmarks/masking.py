"""How many words `--mask-topics` should keep: what each size costs, and which names it lets in.

Each corpus gets the words of several sizes, and `stack` is scored on its held-out authors. A size
leaks if it keeps one of the names below, which are model-written. The last column says how much of
the list stays when a fifth of the authors are left out, as they are for the calibration. Then
short notes get a place name, and texts in other languages meet the test for unfamiliar text.

    python benchmarks/masking.py [SIZE]...    # a size of 0 leaves only the last part
"""

import logging
import sys
from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl
from harness import data

import sociolect
from sociolect.text.masking import TopicMask

SIZES = [100, 200, 300, 500, 1000]
MOST_CHARACTERS = 4000
NAMES = """london canada canadian australia australian ireland irish dublin nz sydney toronto uk
trump brexit auckland 🇨🇦 🇺🇸 £ méxico mexico españa madrid chile colombia venezuela perú argentina
bogotá caracas lima maduro macri مصر الكويت تونس الجزائر المغرب لبنان السعودية سوريا الاردن
cataluña vox psoe pp sánchez davis california boris nhs 阪 京"""
# The corpus, its target, and how many authors are drawn.
CORPORA = [
    ("pan17/en", "variety", 1200),
    ("pan17/en", "variety", 120),
    ("pan17/es", "variety", 700),
    ("pan17/ar", "variety", 400),
    ("studies/worry.csv", "gender", 1500),
    ("studies/chat.csv", "gender", 150),
    ("studies/learners.csv", "l1", 500),
    ("studies/parliament.csv", "gender", 500),
    ("studies/japanese.csv", "gender", 233),
]


def drawn(name: str, target: str, authors: int) -> pl.DataFrame:
    """Some authors, each with a random part of their documents."""
    corpus = sociolect.read_corpus(data(name), targets=[target])
    known = np.flatnonzero(corpus.targets[target].known)
    corpus = corpus.take(np.sort(np.random.default_rng(0).permutation(known)[:authors]))
    labels = pl.DataFrame({"author": corpus.authors, target: corpus.targets[target].labels()})
    documents = corpus.documents.select("author", "text").sample(fraction=1, shuffle=True, seed=0)
    lengths = pl.col("text").str.len_chars()
    before = (lengths.cum_sum() - lengths).over("author")
    return documents.filter(before < MOST_CHARACTERS).join(labels, on="author")


def auc(corpus: sociolect.Corpus, mask_topics: bool) -> float:
    scores = sociolect.Profiler(mask_topics=mask_topics, group="none").fit(corpus).scores
    return scores.filter(measure="AUC")["value"].item()


def planted_places_and_other_languages() -> None:
    posts = drawn("pan17/en", "variety", 1600)
    is_new = pl.col("author").is_in(posts["author"].unique().sort()[:400].to_list())
    notes = posts.filter(is_new).group_by("author", maintain_order=True).head(1)["text"]
    tables = {"en": posts.filter(is_new)}
    tables |= {code: drawn(f"pan17/{code}", "variety", 200) for code in ("es", "ar")}
    for mask_topics in False, True:
        model = sociolect.Profiler(mask_topics=mask_topics, group="none")
        model.fit(posts.filter(~is_new), targets=["variety"])
        ends = ["", " in Dublin", " in Toronto", " in silence"]
        plain, *others = (
            model.predict(notes + end, evidence=True)["variety.ireland.log10_lr"] for end in ends
        )
        print(f"mask_topics={mask_topics}: mean change in log10 LR for Ireland, of one tweet")
        for end, ratios in zip(ends[1:], others, strict=True):
            print(f" {end}: {(ratios - plain).mean():+.3f}")
        for count in 1, 5, 20:
            some = {code: one.group_by("author").head(count) for code, one in tables.items()}
            flags = {code: model.predict(one["author", "text"]) for code, one in some.items()}
            shares = (f"{code} {one['unfamiliar'].mean():.1%}" for code, one in flags.items())
            print(f"  unfamiliar with {count} tweets: {', '.join(shares)}")


def main() -> None:
    logging.disable(logging.WARNING)
    sizes = [int(size) for size in sys.argv[1:] or SIZES]
    for name, target, authors in CORPORA if any(sizes) else ():
        corpus = sociolect.read_corpus(drawn(name, target, authors), targets=[target])
        texts = corpus.texts()
        print(f"{name}, {target}, {len(corpus)} authors: AUC {auc(corpus, False):.3f} unmasked")
        for size in sizes:
            words = TopicMask.learn(texts, size).words
            others = TopicMask.learn(texts[len(texts) // 5 :], size).words
            with patch.object(TopicMask, "learn", partial(TopicMask.learn, size=size)):
                masked = auc(corpus, True)
            leaks = " ".join(word for word in words if word in NAMES.split()) or "none"
            same = len(set(words) & set(others)) / len(words)
            print(f"  {size:5}: AUC {masked:.3f}; names: {leaks}; {same:.0%} the same", flush=True)
    planted_places_and_other_languages()


if __name__ == "__main__":
    main()
