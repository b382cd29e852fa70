"""Every command and method, through the command and the library, on small and large corpora.

A table for each corpus and size gives the command's seconds, processor seconds and peak memory, how
many times as long it took as at the size before, and the function's seconds after its imports.
Without --everything, only the cells that `is_quick` names run, in about 25 minutes on 2 cores.
"""

import argparse
import logging
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from generated import many_classes, one_long_author, recombined
from harness import SOCIOLECT, Cost, data, in_fresh_process, megabytes, run

from sociolect.methods import DEFAULT, NAMES

SIZES = {"small": 0.04, "usual": 1, "large": 4, "huge": 10}
# "posts" has many short authors: at the usual size, 36,000 of one tweet each.
SCALED = {"tweets": "pan17/en", "blogs": "blogs", "posts": "pan17/en"}
SHAPES = ["classes", "long"]
STUDIES = ["worry", "chat", "learners", "parliament", "japanese"]
# Each corpus is trained for gender and one more target.
TARGETS = dict.fromkeys(["tweets", "posts", *SHAPES], "variety")
TARGETS |= {"learners": "l1", "parliament": "born"}
LANGUAGES = {"learners": "es", "parliament": "es", "japanese": "ja"}
FLAGS = {"n": "-n", "methods": "--method", "targets": "--target"}
ROW = "{:<24}{:>8}{:>8}{:>7}{:>8}{:>11}{:>7}"


class Call(NamedTuple):
    command: str
    arguments: list[Any]
    options: dict[str, Any]


def is_quick(corpus: str, size: str, method: str, task: str, by_library: bool) -> bool:
    if method != DEFAULT:
        return (corpus, size) == ("tweets", "small")
    if by_library:
        return (corpus, size) in {("tweets", "small"), ("tweets", "usual"), ("worry", "usual")}
    if size == "large":
        return corpus == "tweets" and not task.startswith(("train -", "evaluate -"))
    return size != "huge"


def calls(folder: Path, corpus: str, method: str, author: str) -> dict[str, Call]:
    """By the name of their row, in an order in which each finds the files that it needs."""
    labelled, texts, labels = (folder / f"{name}.csv" for name in ("labelled", "texts", "labels"))
    model, answers, output = folder / method, folder / f"{method}.csv", folder / "output.csv"
    targets = {"targets": ["gender", TARGETS.get(corpus, "age")]}
    training, evaluating = {**targets, "output": folder / "other"}, {**targets, "folds": 3}
    with_a_method = {
        "train": ([labelled], {**targets, "method": method, "output": model}),
        "predict": ([model, texts], {"output": answers}),
        "explain": ([model], {}),
        "explain --author": ([model, texts], {"author": author}),
        "shares": ([model, texts], {}),
        "evaluate": ([labelled], {**evaluating, "methods": method}),
    }
    others = {
        "train --use": ([labelled], {**training, "use": data("studies/lexicon-gender.csv")}),
        "train --mask-topics": ([labelled], {**training, "mask_topics": True}),
        "evaluate --by": ([labelled], {**targets, "by": "part"}),
        "shares --labels": ([texts], {"labels": labels}),
        "regress": ([texts, "outcome ~ gender"], {"labels": labels}),
        "sample": ([texts], {"n": 50, "output": folder / "sheet.csv"}),
        "check": ([labelled], targets),
        "features": ([texts], {"output": output}),
        "correlate": ([labelled], {"target": "gender", "output": output}),
        "lexicon": ([labelled], {"target": "gender", "output": output}),
        "score": ([answers, labelled], targets),
    }
    if corpus in LANGUAGES:
        del others["train --use"]  # The lexicon is English.
    if corpus == "japanese":
        del others["features"]  # No dictionary is built in.
    rows = with_a_method | (others if method == DEFAULT else {})
    return {task: Call(task.split()[0], *given) for task, given in rows.items()}


def write_corpus(folder: Path, corpus: str, times: float) -> tuple[str, int]:
    """Write it with its labels and without, and 300 labels apart. Gives an id, and the authors."""
    import polars as pl

    if corpus in STUDIES:
        posts = pl.read_csv(data(f"studies/{corpus}.csv"))
    elif corpus in SHAPES:
        posts = many_classes() if corpus == "classes" else one_long_author(1.5)
    elif corpus == "posts":
        (posts,) = recombined(SCALED[corpus], 1)
        posts = posts.sample(fraction=times / 10, seed=0)
        posts = posts.with_columns(author=pl.format("a{}", pl.int_range(pl.len())))
    else:
        posts = pl.concat(recombined(SCALED[corpus], max(1, round(times))))
        posts = posts.filter(pl.col("author").hash(0) % 100 < 100 * times)
    posts = posts.with_columns(
        lang=pl.lit(LANGUAGES.get(corpus, "en")),
        part=pl.format("p{}", pl.col("author").hash(1) % 3),
        outcome=pl.col("author").hash(2) % 100,
    )
    posts.write_csv(folder / "labelled.csv")
    posts.select("author", "text", "lang", "outcome").write_csv(folder / "texts.csv")
    authors = posts.select("author", "gender").unique("author").sort("author")
    known = authors.drop_nulls().sample(min(300, len(authors) * 2 // 3), seed=0)
    known.write_csv(folder / "labels.csv")
    return posts["author"][0], len(authors)


def as_command(call: Call) -> list[str | Path]:
    words = [*SOCIOLECT, call.command, *call.arguments]
    for name, given in call.options.items():
        flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
        for value in given if isinstance(given, list) else [given]:
            words += [flag] if value is True else [flag, str(value)]
    return words


def as_function(call: Call) -> Cost:
    import sociolect

    function = getattr(sociolect, "category_rates" if call.command == "features" else call.command)
    logging.disable(logging.WARNING)
    start = time.perf_counter()
    repr(function(*call.arguments, **call.options))  # Some results compute when they are shown.
    seconds = time.perf_counter() - start
    return Cost(seconds, megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))


def children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Report:
    def __init__(self) -> None:
        self.failures: list[str] = []
        self.last_seconds: dict[tuple[str, str], float] = {}

    def attempt(self, cell: str, work: Callable[..., Cost], *arguments: Any) -> Cost | None:
        try:
            return work(*arguments)
        except (Exception, SystemExit) as error:
            self.failures.append(f"{cell}: {(str(error) or repr(error)).splitlines()[-1]}")
            return None

    def add_row(self, corpus: str, size: str, name: str, call: Call, by_library: bool) -> None:
        cell, start = f"{corpus}, {size}, {name}", children_seconds()
        cells = ["failed", "", "", "", "", ""]
        if cost := self.attempt(cell, run, as_command(call)):
            busy, before = children_seconds() - start, self.last_seconds.get((corpus, name))
            growth = f"{cost.seconds / before:.1f}x" if before else ""
            cells[:4] = f"{cost.seconds:.1f}", f"{busy:.1f}", f"{cost.megabytes:.0f}", growth
        self.last_seconds[corpus, name] = cost.seconds if cost else 0
        if by_library:
            cost = self.attempt(f"{cell}, library", in_fresh_process, as_function, call)
            cells[4:] = (f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}") if cost else ("failed", "")
        print(ROW.format(name, *cells).rstrip(), flush=True)


def add_table(report: Report, corpus: str, size: str, chosen: argparse.Namespace) -> None:
    def runs(method: str, task: str, by_library: bool = False) -> bool:
        # The other tasks are read against these two, and need their files.
        is_wanted = not chosen.tasks or task in ("train", "predict", *chosen.tasks)
        return is_wanted and (chosen.everything or is_quick(corpus, size, method, task, by_library))

    methods = [method for method in chosen.methods if runs(method, "train")]
    if not methods or (corpus not in SCALED and size != "usual"):
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        author, authors = in_fresh_process(write_corpus, folder, corpus, SIZES[size])
        length = (folder / "texts.csv").stat().st_size / 1e6
        print(f"\n{corpus}, {size}: {authors:,} authors, {length:.1f} MB")
        print(ROW.format("", "seconds", "CPU", "MB", "growth", "library s", "MB"))
        for method in methods:
            for task, call in calls(folder, corpus, method, author).items():
                if runs(method, task):
                    name = task if method == DEFAULT else f"{method} {task}"
                    by_library = not chosen.no_library and runs(method, task, True)
                    report.add_row(corpus, size, name, call, by_library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora = [*SCALED, *SHAPES, *STUDIES]
    for name, choices in ("corpora", corpora), ("sizes", SIZES), ("methods", NAMES):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--tasks", nargs="+", help="rows, such as check or 'shares --labels'")
    parser.add_argument("--no-library", action="store_true")
    parser.add_argument("--everything", action="store_true", help="hours, and 20 GB of memory")
    chosen, report = parser.parse_args(), Report()
    for corpus, size in product(chosen.corpora, chosen.sizes):
        add_table(report, corpus, size, chosen)
    if report.failures:
        sys.exit("\n".join(["\nFailed:", *report.failures]))


if __name__ == "__main__":
    main()
