from collections.abc import Sequence
from typing import Any, Unpack

from sociolect._base.keywords import expand_keywords
from sociolect.analysis import audit
from sociolect.api.arguments import as_list
from sociolect.corpus import Corpus
from sociolect.corpus.columns import split_target
from sociolect.io import read_corpus
from sociolect.io.options import CorpusLike, TargetOptions


@expand_keywords
def check(
    corpus: CorpusLike,
    other: CorpusLike = None,
    *,
    controls: Sequence[str] | str = (),
    **options: Unpack[TargetOptions],
) -> audit.Audit:
    """Describe a corpus and list what would mislead, including its links to a test corpus, `other`.

    Args:
        controls: Columns to test as confounds of each label: classes, numbers or dates, which may
            vary within an author. `year:class` forces the kind.
        options: Those of `read_corpus`, for both corpora.
    """
    controls = as_list(controls)
    keep = [split_target(name)[0] for name in controls]
    sources = corpus if isinstance(corpus, list | tuple) else [corpus]
    corpus = read_corpus(corpus, **options, keep=keep, auditing=True, alongside=[other])
    if not (other is None or isinstance(other, Corpus)):
        without_targets: Any = {**options, "targets": None}  # It need not have them.
        other = read_corpus(other, **without_targets, auditing=True, alongside=sources)
    return audit.check(corpus, other, controls)
