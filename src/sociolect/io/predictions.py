"""Predictions read back from a table or a folder of PAN answers."""

import os
from functools import partial
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.wording import place
from sociolect.corpus.columns import FILE, NEVER_LABELS, ROW
from sociolect.corpus.labels.spelling import normalise_label, respelled
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.folders import file_member, list_members
from sociolect.io.options import ReadOptions
from sociolect.io.pan.answers import read_pan_answers
from sociolect.io.reading import read_labels


def read_predictions(source: Any) -> pl.DataFrame:
    """`author` and a column per target, named in lower case and spelled as in a corpus.

    The columns are String, or Categorical where probabilities show that a target has classes.
    """
    table = _read(source)
    repeated = table.filter(pl.col("author").is_duplicated()).sort("author", maintain_order=True)
    if repeated.height:
        first, second = (place(*row) for row in repeated[FILE, ROW].head(2).iter_rows())
        raise SociolectError(
            f"Author {repeated['author'][0]!r} has two predictions: {first} and {second}. Keep one."
        )
    # The probabilities and intervals of a target follow it, as `gender.male` or `open.low`.
    details = {
        name: [n for n in table.columns if n.startswith(f"{name}.")] for name in table.columns
    }
    labels = []
    for name, own in details.items():
        is_detail = any(name in others for others in details.values())
        if not (is_detail or name in NEVER_LABELS or (name in ("lang", "genre") and not own)):
            has_classes = own and own != [f"{name}.low", f"{name}.high"]
            column = respelled(table[name], partial(normalise_label, name))
            labels.append(column.cast(pl.Categorical) if has_classes else column)
    return pl.DataFrame([table["author"], *labels]).sort("author")


def _read(source: Any) -> pl.DataFrame:
    root = user_path(source) if isinstance(source, str | os.PathLike) else None
    if root and (root.is_dir() or root.suffix == ".zip"):
        with reading(str(source)):
            members = list_members(root if root.is_dir() else file_member(root))
            if answers := [member for member in members if member.suffix == ".xml"]:
                return read_pan_answers(answers)
    labels = read_labels(source, ReadOptions()).labels
    assert labels is not None
    return labels
