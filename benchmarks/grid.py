"""Learning curves of a method against the tuned rival: AUC for classes, and r for numbers.

A cell is a corpus, a number of training authors and a number of posts of each. Other people are
tested. The results replace those of the same cells in a file, from which the picture is drawn.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import rival
from harness import BLOG_BANDS, data
from peer_scores import kept_on_disk

import sociolect
from sociolect.corpus import Corpus, Target
from sociolect.stats import formulas
from sociolect.stats.folds import assign_folds
from sociolect.stats.intervals import Bootstrap, percentile_interval

RESULTS = Path(__file__).with_name("grid.csv")
PICTURE = Path(__file__).parents[1] / "docs" / "learning-curves.png"
WHOLE, FIVE_FOLDS = 0, 0  # for a number of posts, and of authors
STUDY = {WHOLE: [100, 500, FIVE_FOLDS]}
MANY_SHORT = [5000, 20_000, 200_000]
# For each number of posts, the numbers of authors.
CELLS = {
    "studies/worry.csv": STUDY,
    "studies/worry-later.csv": STUDY,
    "studies/chat.csv": STUDY,
    "studies/learners.csv": STUDY,
    "studies/parliament.csv": STUDY,
    "studies/japanese.csv": {10: [100, FIVE_FOLDS], WHOLE: [100, FIVE_FOLDS]},
    "pan17/en": {1: [100, 500, 2000, *MANY_SHORT], 10: [100, 500, 2000], WHOLE: [100, 500, 2000]},
    "pan17/es": dict.fromkeys([1, 10, WHOLE], (100, 500, 2000)),
    "pan17/ar": dict.fromkeys([1, 10, WHOLE], (100, 500, 1300)),
    "blogs": dict.fromkeys([1, 10, WHOLE], (100, 500, 1000)),
    "pan14/reviews": {WHOLE: [100, 500, 2000]},
    "pan14/socialmedia": {WHOLE: [100, 400]},
    "pan14/blogs": {WHOLE: [FIVE_FOLDS]},
}
# Those that have signal.
TARGETS = {
    "studies/worry.csv": ["gender", "age", "worry"],
    "studies/worry-later.csv": ["gender", "worry"],
    "studies/learners.csv": ["gender", "l1"],
    "studies/parliament.csv": ["gender", "born"],
    **dict.fromkeys(["studies/chat.csv", "studies/japanese.csv", "blogs"], ("gender", "age")),
}
KEY = ["corpus", "posts", "authors", "target"]


class Split(NamedTuple):
    trained: Corpus
    tested: Corpus
    people: np.ndarray  # who wrote each tested text


def read(name: str) -> Corpus:
    options = {"targets": list(TARGETS[name])} if name in TARGETS else {}
    corpus = sociolect.read_corpus(data(name), maps=[BLOG_BANDS] * (name == "blogs"), **options)
    return corpus.take(corpus.sizes > 0)


def of_posts(corpus: Corpus, posts: pl.DataFrame, author: pl.Expr) -> tuple[Corpus, np.ndarray]:
    """A corpus of some posts under new ids, and the row in `corpus` of each one's writer."""
    posts = posts.select("^(text|lang)$", author=author.cast(pl.String), writer="author")
    made = sociolect.read_corpus(posts.drop("writer"))
    writers = dict(posts["author", "writer"].iter_rows())
    rows = np.searchsorted(corpus.authors, [writers[one] for one in made.authors])
    return made.with_targets(target.take(rows) for target in corpus.targets.values()), rows


def shuffled_posts(corpus: Corpus, seed: int) -> pl.DataFrame:
    return corpus.documents.sample(fraction=1, shuffle=True, seed=seed)


def posts_as_authors(corpus: Corpus, authors: int, seed: int) -> Split:
    """A fifth of the people are tested, on 20,000 posts, and the posts of the others train."""
    tested = np.random.default_rng(seed).permutation(corpus.authors)[: len(corpus) // 5]
    posts, is_tested = shuffled_posts(corpus, seed), pl.col("author").is_in(tested.tolist())
    number = pl.int_range(pl.len())
    trained, _ = of_posts(corpus, posts.filter(~is_tested).head(authors), number)
    return Split(trained, *of_posts(corpus, posts.filter(is_tested).head(20_000), number))


def splits(corpus: Corpus, authors: int, seed: int) -> Iterator[Split]:
    if authors > len(corpus):
        yield posts_as_authors(corpus, authors, seed)
        return
    if authors == FIVE_FOLDS:
        folds = assign_folds(list(corpus.targets.values()), np.arange(len(corpus)), 5, seed)
        parts = [(folds != fold, folds == fold) for fold in range(5)]
    else:
        # Few authors and short texts are noisy, and cheap to draw again.
        is_long, generator = corpus.sizes.mean() > 5000, np.random.default_rng([seed, authors])
        draws = 1 if authors > 500 else (2 if authors <= 100 else 1) * (1 if is_long else 2)
        ranks = [generator.permutation(len(corpus)) for _ in range(draws)]
        end = authors + (500 if is_long else 1500)
        parts = [(rank < authors, (rank >= authors) & (rank < end)) for rank in ranks]
    for inside, outside in parts:
        yield Split(corpus.take(inside), corpus.take(outside), np.flatnonzero(outside))


def rival_scores(split: Split) -> dict[str, np.ndarray]:
    trained, tested, _ = split
    return kept_on_disk(
        "rival",
        (trained.fingerprint() + tested.fingerprint()).encode(),
        lambda: rival.scores(trained.texts(), list(trained.targets.values()), tested.texts()),
    )


def our_scores(split: Split, method: str, seed: int) -> dict[str, np.ndarray]:
    answers = (
        sociolect.Profiler(method, seed=seed).fit(split.trained).estimate(split.tested).targets
    )
    scores = {}
    for name, target in split.tested.targets.items():
        said, learned = answers[name].estimates, answers[name].truth.classes
        places = [learned.index(one) if one in learned else -1 for one in target.classes] or [0]
        scores[name] = np.pad(said, [(0, 0), (0, 1)])[:, places]
    return scores


def merit(scores: np.ndarray, target: Target, people: np.ndarray, seed: int) -> np.ndarray:
    """Bootstrap draws, which are paired between systems."""
    scores, truth = scores[target.known].astype(float), target.columns()[target.known]
    zeros = np.zeros(len(truth), int)
    if target.is_numeric:
        formula = formulas.correlation(truth[:, 0], scores[:, 0], zeros + truth.mean())
    else:
        formula = formulas.auc(truth == 1, scores, zeros)
    return formula.draws(Bootstrap(people[target.known], seed))


def cell(corpus: Corpus, authors: int, method: str, seed: int) -> Iterator[dict]:
    draws: dict[str, list] = {name: [] for name in corpus.targets}
    for number, split in enumerate(splits(corpus, authors, seed)):
        both = our_scores(split, method, seed), rival_scores(split)
        for name, target in split.tested.targets.items():
            draws[name].append([merit(one[name], target, split.people, number) for one in both])
    for name, own in draws.items():
        ours, theirs = np.mean(own, axis=0)
        gain, low, high = percentile_interval(ours - theirs)
        values = {
            "ours": percentile_interval(ours).value,
            "rival": percentile_interval(theirs).value,
        }
        size = authors or len(corpus) * 4 // 5
        yield {"authors": size, "target": name, **values, "gain": gain, "low": low, "high": high}


def cells(name: str, seed: int) -> Iterator[tuple[int, int, Corpus]]:
    """The numbers of posts and authors, and the corpus to draw them from."""
    whole = read(name)
    for posts, sizes in CELLS[name].items():
        kept = shuffled_posts(whole, seed).group_by("author").head(posts)
        corpus = of_posts(whole, kept, pl.col("author"))[0] if posts else whole
        for authors in sizes:
            yield posts, authors, whole if authors > len(whole) else corpus


def run(name: str, method: str, seed: int, results: Path) -> None:
    for posts, authors, corpus in cells(name, seed):
        rows = cell(corpus, authors, method, seed)
        table = pl.DataFrame([{"corpus": name, "posts": posts} | row for row in rows])
        if results.exists():
            table = pl.concat([pl.read_csv(results), table]).unique(KEY, keep="last")
        table.sort(KEY).write_csv(results, float_precision=4)


def summarise(results: Path) -> None:
    table = pl.read_csv(results)
    print(table.group_by("corpus").agg(pl.len(), pl.mean("ours", "rival", "gain")).sort("corpus"))
    print(f"mean gain over {len(table)} cells and targets: {table['gain'].mean():+.4f}")
    print("the worst:", table.sort("gain").head(5), sep="\n")
    print("behind by more than noise:", table.filter(pl.col("high") < 0), sep="\n")


def draw(results: Path, picture: Path) -> None:
    """A panel for each corpus with a curve, which shows the mean over its targets."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullLocator

    means = pl.read_csv(results).group_by(KEY[:3]).agg(pl.mean("ours", "rival")).sort(KEY[:3])
    names = [name for name in CELLS if len(means.filter(corpus=name)) > 1]
    figure = Figure((11, 7), layout="constrained")
    for name, axes in zip(names, figure.subplots(3, 4).flat, strict=False):
        for posts, colour, label in (WHOLE, "C0", "all text"), (10, "C1", "10"), (1, "C2", "1"):
            curve = means.filter(corpus=name, posts=posts)
            title = f"{label} post{'s' * (posts > 1)}" if posts else label
            axes.plot(curve["authors"], curve["ours"], "o-", c=colour, ms=3, label=title)
            axes.plot(curve["authors"], curve["rival"], ":", c=colour, label="the rival")
        sizes = means.filter(corpus=name)["authors"].unique().sort().to_list()
        ticks = sizes if len(sizes) < 4 else sizes[::2][:-1] + sizes[-1:]
        axes.set(title=Path(name).stem if "studies" in name else name, xscale="log")
        axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    figure.supxlabel("training authors")
    figure.supylabel("AUC or r, mean over the targets")
    figure.savefig(picture, dpi=80)
