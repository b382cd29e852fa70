"""Every command and method, through the command and the library, on corpora of three sizes.

A cell is the command's seconds and peak memory, then the library's seconds after its imports.
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

from generated import recombined
from harness import SOCIOLECT, in_fresh_process, run

KINDS = {"tweets": "pan17/en", "blogs": "blogs"}
SIZES = {"small": 0.04, "usual": 1, "large": 10}
METHODS = ["stack", "ngram", "soa-lsa", "liwc", "ensemble", "cnn"]
WITH_A_METHOD = ["train", "predict", "explain", "shares", "evaluate"]
WITHOUT = ["check", "features", "correlate"]
# These take hours, or more memory than a laptop has, so they run only with --everything.
HEAVY = {("cnn", "usual"), ("cnn", "large"), ("ensemble", "large")}


def write_corpus(path: Path, name: str, times: float) -> str:
    """Gives one author's id."""
    import polars as pl

    posts = pl.concat(recombined(name, max(1, round(times))))
    posts = posts.filter(pl.col("author").hash(0) % 100 < 100 * times)
    posts.write_parquet(path)
    return posts["author"][0]


def by_command(task: str, method: str, corpus: Path, model: Path, author: str) -> list:
    return SOCIOLECT + [task] + {
        "train": [corpus, "-o", model, "--method", method],
        "predict": [model, corpus],
        "explain": [model, corpus, "--author", author],
        "shares": [model, corpus],
        "evaluate": [corpus, "--method", method, "--folds", "2"],
        "check": [corpus],
        "features": [corpus],
        "correlate": [corpus, "--target", "gender"],
    }[task]  # fmt: skip


def by_library(task: str, method: str, corpus: Path, model: Path, author: str) -> float:
    import sociolect
    from sociolect import Profiler, check, correlate, evaluate, explain, load, shares
    from sociolect.analysis.rates import category_rates

    logging.disable(logging.WARNING)
    start = time.perf_counter()
    {
        "train": lambda: Profiler(method).fit(corpus).save(model),
        "predict": lambda: load(model).predict(corpus),
        "explain": lambda: explain(load(model), corpus, author),
        "shares": lambda: shares(load(model), corpus),
        "evaluate": lambda: evaluate(corpus, [method], 2).to_dict(),
        "check": lambda: check(corpus),
        "features": lambda: category_rates(sociolect.read_corpus(corpus)),
        "correlate": lambda: correlate(corpus, "gender"),
    }[task]()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, choices in ("kinds", KINDS), ("sizes", SIZES), ("methods", METHODS):
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=list(choices))
    parser.add_argument("--skip", nargs="+", default=[], help="tasks, `command` or `library`")
    parser.add_argument("--everything", action="store_true")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, model = Path(folder, "corpus.parquet"), Path(folder, "model")
        for kind, size in ((kind, size) for size in chosen.sizes for kind in chosen.kinds):
            author = in_fresh_process(write_corpus, corpus, KINDS[kind], SIZES[size])
            methods = [m for m in chosen.methods if chosen.everything or (m, size) not in HEAVY]
            cells = [(task, method) for method in methods for task in WITH_A_METHOD]
            for task, method in cells + [(task, "") for task in WITHOUT]:
                if task in chosen.skip:
                    continue
                cell, results = (task, method, corpus, model, author), []
                if "command" not in chosen.skip:
                    results.append(str(run(by_command(*cell))))
                if "library" not in chosen.skip:
                    results.append(f"library {in_fresh_process(by_library, *cell):.2f} s")
                print(f"{size} {kind}, {task} {method}: {'; '.join(results)}", flush=True)


if __name__ == "__main__":
    main()
