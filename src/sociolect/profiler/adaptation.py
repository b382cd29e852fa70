"""Re-centring a model's scores on unlabelled authors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.corpus import Corpus
from sociolect.profiler.languages import route
from sociolect.profiler.monolingual import FittedModel, RawScores

# Later batches are a random part of the corpus, like the first.
_MOST_AUTHORS = 20_000
_FEWEST_AUTHORS = 30


def adapted(model: FittedModel, batches: Iterable[Corpus]) -> FittedModel:
    models, parts, seen = model.models, defaultdict(list), 0
    for batch in batches:
        for language, rows in route(batch, models).items():
            parts[language].append(models[language].score(batch.take(rows)))
        if (seen := seen + len(batch)) >= _MOST_AUTHORS:
            break
    joined = {language: RawScores.join(own) for language, own in parts.items()}
    check_enough_to_adapt(max((len(one.sizes) for one in joined.values()), default=0))
    for language, raw in joined.items():
        if len(raw.sizes) >= _FEWEST_AUTHORS:
            models[language] = models[language].adapted(raw)
        else:
            log.warning(f"Not adapted to {language}, which has only {len(raw.sizes)} authors.")
    return replace(model, languages=list(models.values()))


def check_enough_to_adapt(authors: int) -> None:
    if authors < _FEWEST_AUTHORS:
        raise SociolectError(
            f"{option('adapt', True)} needs at least {_FEWEST_AUTHORS} authors of a language, not "
            f"{authors}. Give more authors, or leave out {option('adapt', True)}."
        )
