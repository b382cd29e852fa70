"""The experiments of Zahid et al. (PAN 2016): accuracy within each genre, and across genres.

Every author is on their own, as in the paper. Its corpora differ: it had all 7,746 social media
authors, PAN 2016's tweets and no reviews. So only its official test is quoted, for scale.
"""

import argparse

from harness import data

import sociolect

GENRES = ["pan14/blogs", "pan14/reviews", "pan14/socialmedia", "pan15/en"]
# By the name that the reader gives each one's genre.
CORPUS_OF = dict(zip(["blog", "review", "socialmedia", "en"], GENRES, strict=True))
OFFICIAL_TEST = "gender 0.500, age 0.385 (five bands)"


def read(*genres):
    paths = map(data, genres)
    return sociolect.read_corpus(*paths, targets=["gender", "age"], maps=["age:50-64,65-xx=50-xx"])


def show(result, genre=None):
    rows = result.table().filter(measure="accuracy")
    for (split,), part in rows.group_by("split", maintain_order=True):
        by_target = {row["target"]: row for row in part.iter_rows(named=True)}
        cells = (
            "{value:8.3f} [{low:.3f}, {high:.3f}]{baseline:10.3f}".format(**by_target[target])
            for target in ("gender", "age")
        )
        print(
            f"{genre or CORPUS_OF.get(split, split):20}{part['authors'][0]:7}{''.join(cells)}",
            flush=True,
        )


def heading(title):
    columns = "".join(f"{target:>8}{'majority':>25}" for target in ("gender", "age"))
    print(f"\n{title}\n{'':20}authors{columns}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=["within", "across"], help="by default, both")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--weights", default="uniform", choices=["uniform", "validated"])
    parser.add_argument("--genres", nargs="+", default=GENRES, choices=GENRES)
    arguments = parser.parse_args()
    options = {"methods": ["ensemble"], "group": "none", "settings": {"weights": arguments.weights}}
    if arguments.table != "across":
        heading(f"Table 2, within a genre: {arguments.folds} folds, {arguments.weights} weights")
        for genre in arguments.genres:
            show(sociolect.evaluate(read(genre), folds=arguments.folds, **options), genre)
    if arguments.table != "within":
        heading(f"Table 3, trained on the other genres: {arguments.weights} weights")
        show(sociolect.evaluate(read(*arguments.genres), by="genre", **options))
        print(f"The paper's official test on English blogs: {OFFICIAL_TEST}")


if __name__ == "__main__":
    main()
