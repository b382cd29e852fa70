"""How the work grows with its input.

Usage: scale.py [one] [files] [train] [long] [predict] [cluster] [methods] [--gigabytes 0.5 1 5]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from generated import (
    many_classes,
    one_long_author,
    recombined,
    write_recombined,
    write_scattered_table,
)
from harness import SOCIOLECT, data, in_fresh_process, run
from speed import WITHOUT_TAGS


def one() -> None:
    """One author of 100 tweets."""
    in_library = in_fresh_process(_time_one_author, model, scratch / "one.csv")
    print(f"one author, in the library: {in_library * 1000:.1f} ms")
    seconds = [run([*SOCIOLECT, "predict", model, scratch / "one.csv"]).seconds for _ in range(5)]
    print(f"one author, through the command: {statistics.median(seconds):.2f} s")


def _time_one_author(model: Path, copy: Path) -> float:
    import sociolect

    (posts,) = recombined("pan17/en", 1)
    authors = posts.head(20_000).select("author", "text").partition_by("author")
    authors[0].write_csv(copy)
    profiler, seconds = sociolect.load(model), []
    for author in authors:
        start = time.perf_counter()
        profiler.predict(author)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def files() -> None:
    """The model of pan17/en, and one of 200 classes."""
    print(f"the model of pan17/en: {model.stat().st_size / 1e6:.1f} MB")
    in_fresh_process(_write_many_classes, scratch / "classes.parquet")
    cost = run([*SOCIOLECT, "train", scratch / "classes.parquet", "-o", scratch / "m"])
    print(f"200 classes: {(scratch / 'm').stat().st_size / 1e6:.1f} MB; training: {cost}")


def _write_many_classes(path: Path) -> None:
    many_classes().select("author", "text", "variety").write_parquet(path)


def train() -> None:
    for name in "pan17/en", "blogs":
        costs = []
        for times in 1, 10:
            in_fresh_process(write_recombined, scratch / "train.parquet", name, times)
            costs.append(run([*SOCIOLECT, "train", scratch / "train.parquet", "-o", scratch / "m"]))
        ratio = costs[1].seconds / costs[0].seconds
        print(f"train on {name}: {costs[0]}; on ten times that: {costs[1]}; {ratio:.1f}x the time")


def long() -> None:
    in_fresh_process(_write_long_author, corpus := scratch / "long.parquet")
    for command in (
        ["train", corpus, "-o", scratch / "m"],
        ["predict", model, corpus],
        ["explain", model, corpus, "--author", "long"],
    ):
        print(f"{command[0]} with an author of 60 MB: {run([*SOCIOLECT, *command])}")


def _write_long_author(path: Path) -> None:
    one_long_author(60).write_parquet(path)


def predict() -> None:
    table = scratch / "large.csv"
    for gigabytes in arguments.gigabytes:
        in_fresh_process(write_scattered_table, table, gigabytes)
        cost = run([*SOCIOLECT, "predict", model, table, "-o", scratch / "answers.parquet"])
        megabytes, text = table.stat().st_size / 1e6, in_fresh_process(_text_megabytes, table)
        print(
            f"predict {megabytes:,.0f} MB of scattered CSV ({text:,.0f} MB of it text): {cost}; "
            f"{megabytes / cost.seconds:.1f} MB/s of CSV, {text / cost.seconds:.1f} of text"
        )


def cluster() -> None:
    """Two gigabytes in 40 files, in which each author's rows lie anywhere."""
    in_fresh_process(_write_files, scratch / "files", 2)
    predict = [*SOCIOLECT, "predict", model, scratch / "files", "-o", scratch / "answers.parquet"]
    alone, workers = run(predict), run([*predict, "--cluster", "local"])
    print(
        f"predict 2 GB: one machine {alone}; a local worker for each core {workers.seconds:.2f} s, "
        f"{alone.seconds / workers.seconds:.0%} of that rate"
    )


def _write_files(folder: Path, gigabytes: float) -> None:
    import polars as pl

    folder.mkdir()
    write_scattered_table(whole := folder / "whole", gigabytes)
    rows = pl.read_csv(whole, infer_schema=False)
    whole.unlink()
    for number, part in enumerate(rows.iter_slices(rows.height // 40 + 1)):
        part.write_csv(folder / f"{number}.csv")


def methods() -> None:
    """The published systems that keep the most n-grams."""
    in_fresh_process(write_recombined, corpus := scratch / "train.parquet", "pan17/en", 10)
    for method in ["ngram"], ["ensemble", *WITHOUT_TAGS]:
        cost = run([*SOCIOLECT, "train", corpus, "-o", scratch / "m", "--method", *method])
        print(f"train {method[0]} on ten times pan17/en: {cost}", flush=True)


def _text_megabytes(table: Path) -> float:
    import polars as pl

    lengths = pl.col("text").str.len_bytes().cast(pl.Int64)
    return (
        pl.scan_csv(table, infer_schema=False)
        .select(lengths.sum())
        .collect(engine="streaming")
        .item()
        / 1e6
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (one, files, train, long, predict, cluster, methods)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--gigabytes", type=float, nargs="+", default=[0.5, 1, 5])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        model = scratch / "en.sociolect"
        run([*SOCIOLECT, "train", data("pan17/en"), "-o", model])
        for name in arguments.parts:
            parts[name]()
