from typing import Any, Unpack

from sociolect._base.keywords import expand_keywords
from sociolect.analysis import audit
from sociolect.corpus import Corpus
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, TargetOptions


@expand_keywords
def check(
    corpus: CorpusLike, other: CorpusLike = None, **options: Unpack[TargetOptions]
) -> audit.Audit:
    """Describe a corpus and list what would mislead, including its links to a test corpus, `other`.

    The options are those of `read_corpus`, for both.
    """
    sources = corpus if isinstance(corpus, list | tuple) else [corpus]
    corpus = read_corpus(corpus, **options, auditing=True, alongside=[other])
    if not (other is None or isinstance(other, Corpus)):
        without_targets: Any = {**options, "targets": None}  # It need not have them.
        other = read_corpus(other, **without_targets, auditing=True, alongside=sources)
    return audit.check(corpus, other)
