"""The true labels of some authors of a population."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus import Corpus
from sociolect.corpus.columns import column_key
from sociolect.io import ReadOptions
from sociolect.io.reading import corpus_of_pieces, read_labels


class KnownLabels:
    """One target's known values by author. Classes are the model's and then any others."""

    def __init__(self, corpus: Corpus, name: str, classes: tuple[str, ...]) -> None:
        target = corpus.target(f"{name}:{'class' if classes else 'number'}")
        if classes and target.classes and not set(classes) & set(target.classes):
            raise SociolectError(
                f"{corpus.name}: the labels of {name} ({listing(target.classes)}) are none of the "
                f"model's classes ({listing(classes)}). Convert them with {option('maps')}."
            )
        self.classes = (*classes, *(one for one in target.classes if one not in classes))
        self.of = {
            author: self.classes.index(label) if isinstance(label, str) else label
            for author, label in zip(corpus.authors, target.labels(), strict=True)
            if label is not None
        }


def read_known_labels(
    labels: Any, targets: dict[str, tuple[str, ...]], options: Mapping[str, Any]
) -> dict[str, KnownLabels]:
    if isinstance(labels, Corpus):
        corpus, columns = labels, list(map(column_key, labels.targets))
    else:
        reading = replace(ReadOptions(**options), scoring=True, unlabelled=True, rates=False)
        source = read_labels(labels, reading)
        corpus = corpus_of_pieces([], source, reading)
        columns = [] if source.labels is None else source.labels.columns
    names = [name for name in targets if column_key(name) in columns]
    if not names:
        raise SociolectError(
            f"{corpus.name} has no column for any of the model's targets ({listing(targets)}). "
            "Give its columns those names."
        )
    return {name: KnownLabels(corpus, name, targets[name]) for name in names}
