"""How fast each kind of source is read, and in how much memory.

    SOCIOLECT_DATA=... python benchmarks/reading.py [--gigabytes 0.5 5]

Each figure comes from a fresh process. Tables are made from pan17/en, with authors scattered.
"""

import argparse
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from generated import write_scattered_table
from harness import in_fresh_process, megabytes

from sociolect.io import read_batches, read_corpus


def make_tables(corpus: Path, folder: Path) -> None:
    posts = read_corpus(corpus).documents.select("author", "text")
    posts = posts.sample(fraction=1, shuffle=True, seed=0)
    posts.write_csv(folder / "posts.csv")
    posts.write_ndjson(folder / "posts.jsonl")
    posts.write_parquet(folder / "posts.parquet")
    labelled = posts.select(pl.col("author") + "-0").unique().head(2000)  # `recombined`'s ids
    labelled.with_columns(gender=pl.lit("female")).write_csv(folder / "labels.csv")


def whole(path: Path) -> None:
    read_corpus(path)


def batched(path: Path) -> None:
    with read_batches(path, unlabelled=True) as batches:
        for batch in batches:
            batch.texts()


def labelled_only(path: Path) -> None:
    read_corpus(path, labels=path.with_name("labels.csv"), labelled_only=True)


def measure(read: Callable[[Path], None], path: Path, size: int) -> str:
    start, cpu_start = time.perf_counter(), time.process_time()
    read(path)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return (
        f"{size / 1e6:,.0f} | {seconds:.2f} | {cpu:.2f} | {size / 1e6 / seconds:.0f} | {peak:,.0f}"
    )


def one_author() -> float:
    frame = pl.DataFrame({"author": "a", "text": ["A short post &amp; a café, #1"] * 100})
    seconds = []
    for _ in range(300):
        start = time.perf_counter()
        corpus = read_corpus(frame, unlabelled=True)
        _ = corpus.texts(), corpus.languages
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, nargs="*", default=[0.5])
    sizes = parser.parse_args().gigabytes
    data = Path(os.environ["SOCIOLECT_DATA"])

    def report(name: str, read: Callable[[Path], None], path: Path, size: int) -> None:
        print(f"| {name} | {in_fresh_process(measure, read, path, size)} |", flush=True)

    print("| source | MB | seconds | CPU seconds | MB/s | peak MB |\n|---|--:|--:|--:|--:|--:|")
    for name in ("pan17/en", "pan14/socialmedia", "blogs"):
        size = sum(file.stat().st_size for file in (data / name).iterdir())
        report(name, whole, data / name, size)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        in_fresh_process(make_tables, data / "pan17/en", folder)
        size = (folder / "posts.csv").stat().st_size
        for kind in ("csv", "parquet", "jsonl"):
            report(f"{kind} (MB as CSV)", whole, folder / f"posts.{kind}", size)
        for gigabytes in sizes:
            large = folder / "large.csv"
            in_fresh_process(write_scattered_table, large, gigabytes)
            report("scattered csv, in batches", batched, large, large.stat().st_size)
            report("scattered csv, labelled only", labelled_only, large, large.stat().st_size)
    print(f"\nOne author of 100 posts from a frame: {in_fresh_process(one_author) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
