from pathlib import Path
from typing import Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.wording import option
from sociolect.analysis.lexicon import LearnedLexicon, learn_lexicon
from sociolect.api.arguments import PathLike, check_one_target, check_table, deliver
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.links.groups import AUTO, group_column


@expand_keywords
def lexicon(
    corpus: CorpusLike,
    target: str,
    output: PathLike | None = None,
    *,
    max_membership: float = 0.6,
    group: str | None = AUTO,
    seed: int = 0,
    **options: Unpack[LabelOptions],
) -> LearnedLexicon:
    """Learn a table of word weights that can be published, and measure what it reveals.

    Args:
        corpus: A path, a frame or a Corpus, or a list of paths or frames.
        target: The name of a label, classes or a number.
        output: A .csv file to write the table to.
        max_membership: The AUC with which its errors tell training authors from others stays below
            this. A higher one allows more words.
        group: As for `Profiler`.
        options: Those of `read_corpus`.
    """
    if not 0.5 < max_membership <= 1:
        raise SociolectError(
            f"{option('max_membership')} cannot be {max_membership:g}. Give an AUC above 0.5, "
            "which is chance, and up to 1."
        )
    if output is not None and Path(output).suffix.lower() not in (".csv", ".tsv"):
        raise SociolectError(
            f"A lexicon is read as CSV, and {output} is not. End its name in .csv."
        )
    check_one_target(target)
    check_table(output, corpus, options.get("labels"))
    keep, labelled_only = group_column(group), "labels" in options
    corpus = read_corpus(corpus, **options, targets=target, keep=keep, labelled_only=labelled_only)
    if corpus.rates is not None:
        raise SociolectError(
            f"A lexicon needs words, and {corpus.name} holds rates. Give texts, without "
            f"{option('rates', True)}."
        )
    result = learn_lexicon(corpus, max_membership, group, seed)
    deliver([result.table], output)
    return result
