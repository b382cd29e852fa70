from typing import Unpack

import polars as pl

from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import track
from sociolect.analysis import rates
from sociolect.api.arguments import Output, PathLike, check_table, deliver
from sociolect.io.formats.text_lists import is_text_list
from sociolect.io.options import CorpusLike, TextOptions
from sociolect.profiler.inference import in_order, opened


@expand_keywords
def category_rates(
    corpus: CorpusLike,
    dictionary: PathLike | None = None,
    *,
    output: Output = None,
    **options: Unpack[TextOptions],
) -> pl.DataFrame | None:
    """The table of the `features` command: each author's word count and rates of word categories.

    With `output`, it is written in flat memory instead.
    """
    is_list = is_text_list(corpus)
    check_table(output, None if is_list else corpus, dictionary, options.get("labels"))
    with opened(corpus, options) as batches:
        tables = (rates.category_rates(one, dictionary) for one in track(batches, "Counting"))
        if output is None:
            return in_order(tables, corpus)
        deliver([in_order(tables, corpus)] if is_list else tables, output)
    return None
