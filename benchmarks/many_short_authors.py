"""The default against a word SVM, on 200,000 authors of one tweet each: accuracy and time."""

import pickle
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from harness import SOCIOLECT, compare, in_fresh_process, run


def write_tables(folder: Path) -> None:
    from grid import posts_as_authors, read

    trained, tested, _ = posts_as_authors(read("pan17/en"), 200_000, seed=1)
    for name, part in ("train", trained), ("test", tested):
        labels = part.targets["variety"].labels()
        table = pl.DataFrame({"author": part.authors, "text": part.texts(), "variety": labels})
        table.write_csv(folder / f"{name}.csv")


def word_svm(command: str, first: str, second: str, answers: str = "") -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    if command == "train":
        table, model = pl.read_csv(first), make_pipeline(TfidfVectorizer(), LinearSVC(C=0.1))
        Path(second).write_bytes(pickle.dumps(model.fit(table["text"], table["variety"])))
    else:
        table, model = pl.read_csv(second), pickle.loads(Path(first).read_bytes())
        table.select("author", variety=model.predict(table["text"])).write_csv(answers)


def main(folder: Path) -> None:
    in_fresh_process(write_tables, folder)
    train, test, model = (folder / name for name in ("train.csv", "test.csv", "model"))
    ours, theirs, svm = folder / "ours.csv", folder / "svm.csv", [sys.executable, __file__]
    compare(
        "train and predict",
        run(
            [*SOCIOLECT, "train", train, "-o", model],
            [*SOCIOLECT, "predict", model, test, "-o", ours],
        ),
        run([*svm, "train", train, model], [*svm, "predict", model, test, theirs]),
    )
    for answers in ours, theirs:
        both = pl.read_csv(answers).join(pl.read_csv(test), on="author")
        print(f"{answers.stem}: accuracy {(both['variety'] == both['variety_right']).mean():.4f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        word_svm(*sys.argv[1:])
    else:
        with TemporaryDirectory() as temporary:
            main(Path(temporary))
