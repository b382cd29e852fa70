"""Whether duplicated authors and written-out labels are found, what else is, and at what cost.

Usage: python benchmarks/duplicates.py [found] [prompted] [chance] [real] [short] [cost] [written]
"""

import logging
import re
import sys
import time
import tracemalloc
from functools import cache

import numpy as np
import polars as pl
from harness import data

import sociolect
from sociolect.analysis.audit.written_labels import mentions, written_labels
from sociolect.links.pairs import components, group_sizes
from sociolect.links.shared_text import shared_text

STUDIES = ["chat", "japanese", "learners", "parliament", "worry", "worry-later"]
CORPORA = [
    *(f"pan14/{genre}" for genre in ("blogs", "reviews", "socialmedia")),
    *(f"pan15/{language}" for language in ("en", "es", "it", "nl")),
    *(f"pan17/{language}" for language in ("ar", "en", "es")),
    "blogs",
    *(f"studies/{name}.csv" for name in STUDIES),
]
SOURCES = ["pan17/en", "pan17/ar", "pan14/reviews"]
SOURCES += [f"studies/{name}.csv" for name in ("japanese", "learners", "worry")]
OTHER_TARGETS = {
    "blogs": ["industry", "sign"],
    "studies/learners.csv": ["l1"],
    "studies/parliament.csv": ["party", "born"],
    "studies/worry.csv": ["worry"],
}
LENGTHS = [60, 150, 400, 10_000]
COPIED_PER_SOURCE = 50
AUTHORS_PER_SOURCE = 2 * COPIED_PER_SOURCE
PROMPT = (
    "Please tell us, in your own words, about something that has been on your mind this week. "
    "There are no right or wrong answers, and nobody outside the research team will read yours. "
    "Write as you would to a friend, and take as much room as you need. Your answer: "
)
# In a script without spaces, two characters stand for a word.
WORD = re.compile(r"[\u3040-\u9fff]{2}|\w+")


def recased(text, other, random):
    return re.sub(r"[^\w\s]", " ", text).upper() + "!"


def with_typos(text, other, random):
    """One character in 40 is dropped, doubled or replaced."""
    characters = list(text)
    for place in random.choice(len(text), -(-len(text) // 40), replace=False):
        characters[place] = random.choice(["", text[place] * 2, random.choice(list(other[:50]))])
    return "".join(characters)


def reworded(text, other, random):
    """One word in ten is another writer's."""
    words, theirs = list(WORD.finditer(text)), WORD.findall(other) or ["word"]
    changed = set(random.choice([word.start() for word in words], -(-len(words) // 10), False))
    return WORD.sub(lambda w: random.choice(theirs) if w.start() in changed else w[0], text)


def cut(text, other, random):
    """A third of the text, but no less than 55 characters."""
    length = max(55, len(text) // 3)
    start = random.integers(max(1, len(text) - length))
    return text[start : start + length]


def mostly_shared(text, other, random):
    """In a new order, with 30% of the posts or sentences replaced by another writer's."""
    own, theirs = (re.split(r"(?<=[\n.!?。])\s*", one.strip()) for one in (text, other))
    kept = " ".join(random.permutation(own)[: int(np.ceil(0.7 * len(own)))])
    kept = kept if len(kept) > 0.6 * len(text) else " ".join(random.permutation(own))
    return f"{' '.join(theirs)[: max(0, len(text) - len(kept))]} {kept}"


def exact(text, other, random):
    return text


EDITS = [exact, recased, with_typos, reworded, cut, mostly_shared]


@cache
def corpus(name):
    return sociolect.read_corpus(data(name))


@cache
def originals(source):
    """Texts of authors who are linked to nobody, each in one cell."""
    whole = corpus(source)
    alone = group_sizes(components(shared_text([whole]).pairs, len(whole))) == 1
    rows = np.random.default_rng(0).permutation(np.flatnonzero(alone & (whole.sizes >= 400)))
    texts = whole.take(np.sort(rows[: AUTHORS_PER_SOURCE + COPIED_PER_SOURCE])).texts()
    return [text.replace("\x1e", "\n") for text in texts]


def duplicated(edit, length, prompt=""):
    """Authors with a random label, which a copy shares, and each one's original and source."""
    random, rows = np.random.default_rng(length), []
    for source in SOURCES:
        # Documents are sorted, so the starts of texts are more alike than their middles.
        texts = [text[max(0, (len(text) - length) // 2) :][:length] for text in originals(source)]
        # Balanced, so that chance is one half even for a model that knows the source.
        labels = random.permuted(np.tile(["a", "b"], (2, COPIED_PER_SOURCE // 2)), axis=1).ravel()
        for number, text in enumerate(texts[:AUTHORS_PER_SOURCE]):
            own = source, f"{source} {number}", labels[number]
            rows.append((*own, text))
            if number < COPIED_PER_SOURCE:
                rows.append((*own, edit(text, texts[AUTHORS_PER_SOURCE + number], random)))
    table = pl.DataFrame(rows, ["source", "original", "label", "text"], orient="row")
    ids = random.permutation(len(rows)).astype(str)
    table = table.with_columns(author=ids, text=prompt + pl.col("text")).sort("author")
    return table, sociolect.read_corpus(table["author", "text", "label"], targets=["label"])


def found(prompt=""):
    print("Copies linked to their original (in the worst source), and links between strangers")
    for edit in EDITS:
        cells = []
        for length in LENGTHS:
            table, authors = duplicated(edit, length, prompt)
            table = table.with_columns(group=components(shared_text([authors]).pairs, len(authors)))
            copied = table.filter(pl.len().over("original") > 1)
            copied = copied.with_columns(hit=pl.col("group").n_unique().over("original") == 1)
            worst = copied.group_by("source").agg(pl.mean("hit"))["hit"].min()
            # Some Arabic accounts truly have the same text: they post one feed of prayers.
            strangers = table.filter(pl.col("source") != "pan17/ar").group_by("group")
            joined = (strangers.agg(pl.n_unique("original"))["original"] - 1).sum()
            cells.append(f"{length}: {copied['hit'].mean():.3f} ({worst:.2f}) {joined}")
        print(f"{edit.__name__:14}", "   ".join(cells), flush=True)


def prompted():
    """The same, with a question before every text."""
    found(PROMPT)


def chance():
    print("Accuracy on random labels, grouped (and plain); * if its interval lies above one half")
    for edit in EDITS:
        cells = []
        for length in LENGTHS:
            table = sociolect.evaluate(duplicated(edit, length)[1], folds=3).table()
            row = table.filter(measure="accuracy").row(0, named=True)
            above = "*" if row["low"] > 0.5 else " "
            cells.append(f"{length}: {row['value']:.3f}{above}({row['plain']:.3f})")
        print(f"{edit.__name__:14}", "   ".join(cells), flush=True)


def describe(name, authors):
    sizes = np.bincount(components(shared_text([authors]).pairs, len(authors)))
    linked = f"{sizes[sizes > 1].sum():,} linked in {np.sum(sizes > 1):,} groups"
    print(f"{name}: {len(authors):,} authors, {linked}, the largest of {sizes.max():,}", flush=True)


def real():
    for name in CORPORA:
        describe(name, corpus(name))


def tweets(count=200_000, viral=5000):
    """An author for each tweet, with a random label. Thousands have the same tweet."""
    random = np.random.default_rng(0)
    texts = corpus("pan17/en").documents["text"].sample(count - viral, seed=0).to_list()
    texts += ["Pass this on and a year of good luck will come your way. It really works!"] * viral
    columns = {"author": random.permutation(count).astype(str), "text": texts}
    return sociolect.read_corpus(pl.DataFrame(columns | {"gender": random.choice([*"FM"], count)}))


def short():
    describe("a tweet for each author", tweets())


def cost():
    for name, authors in ("pan17/en", corpus("pan17/en")), ("tweets", tweets()):
        tracemalloc.start()
        shared_text([authors])
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        wall, processor = time.perf_counter(), time.process_time()
        shared_text([authors])
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{name}: {wall:.2f} s, {processor:.2f} s of processor time, {peak:.0f} MB")


def written():
    print("The lead of an author's own label, and its plainest class; is it found once pasted in?")
    for name in CORPORA:
        whole = corpus(name)
        for target in [*whole.targets.values(), *map(whole.target, OTHER_TARGETS.get(name, []))]:
            ways = mentions(whole, target)
            lead = max((way.lead() for way in ways), default=0)
            classes = [row for way in ways for row in way.by_class().rows()]
            label, inside, outside = max(classes, key=lambda r: r[1] - r[2], default=("none", 0, 0))
            alarm = "FALSE ALARM, " if any(way.evidence() for way in ways) else ""
            cells = pl.DataFrame({"author": whole.authors, "text": whole.texts()})
            cells = cells.with_columns(label=pl.Series(target.labels())).head(300)
            pasted = cells.with_columns(text=pl.format("{}; {}", "text", "label"))
            hit = any(written_labels(sociolect.read_corpus(pasted, targets=["label"])))
            natural = f"lead {lead:.2f}, {label} {inside:.2f} against {outside:.2f}"
            print(f"{name} {target.name}: {natural}; {alarm}{'found' if hit else 'MISSED'}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (found, prompted, chance, real, short, cost, written)}
    for name in sys.argv[1:] or parts:
        parts[name]()
