"""Large corpora, made of fresh combinations of the real corpora's documents."""

from pathlib import Path

from harness import BLOG_BANDS, data


def recombined(name: str, times: int, seed: int = 0):
    """`times` new authors for each real one, with as many documents, drawn from the same class."""
    import polars as pl

    import sociolect

    corpus = sociolect.read_corpus(data(name), maps=[BLOG_BANDS] if name == "blogs" else [])
    labels = {key: target.labels() for key, target in corpus.targets.items()}
    labels = pl.DataFrame({"author": corpus.authors, **labels})
    posts = corpus.documents.select("author", "text").join(labels, on="author")
    classes = [key for key, target in corpus.targets.items() if target.classes]
    for copy in range(times):
        mixed = pl.col("text").shuffle(seed + copy).over(classes)
        author = pl.format("{}-{}", "author", pl.lit(seed + copy))
        yield posts.with_columns(mixed, author=author, lang=pl.lit("en"))


def many_classes():
    """200 varieties, each of five authors with 14 tweets."""
    import polars as pl

    (posts,) = recombined("pan17/en", 1)
    posts = posts.head(100_000).group_by("author", maintain_order=True).head(14)
    rank = pl.concat_str("variety", "gender", "author").rank("dense") - 1
    return posts.with_columns(variety=pl.format("place {}", rank // 5))


def one_long_author(megabytes: float):
    """The author "long", and then 150 timelines."""
    import polars as pl

    posts = pl.concat(recombined("pan17/en", 2))
    long = posts.filter(pl.col("text").str.len_bytes().cum_sum() < megabytes * 1e6)
    long = long.with_columns(pl.col("gender", "variety").first(), author=pl.lit("long"))
    return pl.concat([long, posts.tail(15_000)])


def write_recombined(path: Path, name: str, times: int) -> None:
    import polars as pl

    pl.concat(recombined(name, times)).write_parquet(path)


def write_scattered_table(path: Path, gigabytes: float) -> None:
    """A CSV of tweets in which each author's rows lie all over the file, as in time order."""
    import polars as pl

    (posts,) = recombined("pan17/en", 1)
    posts = posts.select("author", "text").sample(fraction=1, shuffle=True, seed=0)
    copies = max(1, round(gigabytes * 1e9 / len(posts.write_csv().encode())))
    with path.open("wb") as file:
        for copy in range(copies):
            twin = (pl.int_range(pl.len()) + copy) % copies
            author = pl.when(twin == 0).then("author").otherwise(pl.format("{}-{}", "author", twin))
            own = posts.with_columns(pl.col("text").shuffle(copy), author=author)
            own.write_csv(file, include_header=copy == 0)
