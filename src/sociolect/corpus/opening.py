"""Which format a source has."""

import os
from pathlib import Path

import polars as pl

from sociolect.corpus.blogs import is_blog, open_blogs
from sociolect.corpus.folders import list_members
from sociolect.corpus.frames import from_pandas, is_frame, numbered
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.pan import open_pan
from sociolect.corpus.source import Source


def open_source(given: object, options: ReadOptions) -> Source:
    if is_frame(given):
        frame = given if isinstance(given, pl.DataFrame) else from_pandas(given)
        return Source("table", [numbered(frame, "table", 1)], is_table=True)
    name = os.fspath(given)  # type: ignore[call-overload]
    members = list_members(Path(name))
    first = next(member for member in members if member.suffix == ".xml")
    return (open_blogs if is_blog(first) else open_pan)(name, members, options)
