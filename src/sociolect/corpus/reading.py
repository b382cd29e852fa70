"""One path from any source to a Corpus."""

from pathlib import Path
from typing import Any

import polars as pl

from sociolect.corpus.assembly import assemble
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.opening import open_source
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.rows import standard_pieces, with_clean_text


def read_corpus(*sources: Any, **options: Any) -> Corpus:
    """Read paths or frames as one corpus."""
    if len(sources) == 1 and isinstance(sources[0], Corpus):
        return sources[0]
    settings = ReadOptions(**options)
    source = open_source(sources[0], settings)
    rows = pl.concat(map(with_clean_text, standard_pieces(source, settings)))
    genre = pl.lit(Path(source.name).name)
    rows = rows.with_columns(genre=pl.coalesce("genre", genre) if "genre" in rows else genre)
    return assemble(rows, source, settings)
