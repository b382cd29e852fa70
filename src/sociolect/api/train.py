import os
from collections.abc import Mapping
from typing import Any, Unpack

from sociolect import methods
from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log
from sociolect._base.wording import in_command, option
from sociolect.api.arguments import PathLike, input_paths, with_dictionary
from sociolect.io.options import CorpusLike, TargetOptions
from sociolect.io.writing import check_output
from sociolect.links.groups import AUTO
from sociolect.profiler import Profiler
from sociolect.sources.opening import Use


@expand_keywords
def train(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    method: str = methods.DEFAULT,
    settings: Mapping[str, Any] | None = None,
    dictionary: PathLike | None = None,
    use: Use = None,
    mask_topics: bool = False,
    group: str | None = AUTO,
    seed: int = 0,
    device: str = "auto",
    **options: Unpack[TargetOptions],
) -> Profiler:
    """Fit a `Profiler` with these parameters and options, and save it to `output` if given."""
    # `correlate` and `lexicon` take a label in this place.
    is_bare_name = isinstance(output, str) and output.isidentifier() and not in_command()
    if is_bare_name and "targets" not in options:
        raise SociolectError(
            f"{output!r} stands where the model's file does. Name a label with "
            f"{option('targets', output)}, or a file as in '{output}.sociolect'."
        )
    if output is not None:
        check_output(os.fspath(output), input_paths(corpus, options.get("labels"), dictionary, use))
    settings = with_dictionary(settings, dictionary)
    model = Profiler(
        method, settings, use=use, mask_topics=mask_topics, seed=seed, group=group, device=device
    )
    model.fit(corpus, **options)
    if output is not None:
        model.save(os.fspath(output))
        log.info(
            f"Wrote {output}. It can reveal its authors' labels: it is as private as the corpus."
        )
    return model
