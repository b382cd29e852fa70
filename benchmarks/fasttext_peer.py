"""fastText with 25 epochs, rate 1 and 20 dimensions. Its arguments are those of peers.py."""

import csv
import sys
from pathlib import Path

import fasttext
from pan_folders import read


def train(_, folder, model):
    _, texts, labels = read(folder)
    for number, column in enumerate(labels[:2]):
        pairs = zip(column, texts, strict=True)
        lines = (f"__label__{y.replace(' ', '_')} {one_line(text)}\n" for y, text in pairs)
        Path(f"{model}.txt").write_text("".join(lines), encoding="utf-8")
        fitted = fasttext.train_supervised(f"{model}.txt", epoch=25, lr=1, dim=20, thread=2)
        fitted.save_model(f"{model}.{number}")


def predict(model, folder, answers):
    authors, texts, _ = read(folder)
    lines = [one_line(text) for text in texts]
    columns = [fasttext.load_model(f"{model}.{number}").predict(lines)[0] for number in (0, 1)]
    with Path(answers).open("w", newline="") as file:
        csv.writer(file).writerows(zip(authors, *columns, strict=True))


def one_line(text):
    return " ".join(text.lower().split())


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
