"""A method with its settings, and the search among several settings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log, track
from sociolect._base.wording import option
from sociolect.corpus import Target
from sociolect.methods import method_class
from sociolect.methods.base import Context, Method, Training
from sociolect.methods.settings import candidates
from sociolect.methods.source import Source
from sociolect.profiler.dataset import Dataset
from sociolect.stats.formulas import rmse
from sociolect.stats.intervals import Bootstrap, percentile_interval

_LONG_RUN_SECONDS = 1800


@dataclass(frozen=True)
class Recipe:
    name: str
    grid: list[Any]  # of the method's Settings
    seed: int
    device: str
    sources: tuple[Source, ...] = ()
    mask_topics: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        settings: Mapping[str, Any] | None,
        seed: int,
        device: str,
        sources: Sequence[Source] = (),
        mask_topics: bool = False,
    ) -> "Recipe":
        if not 0 <= seed < 2**32:
            raise SociolectError(
                f"The seed cannot be {seed}. Give a whole number from 0 to 2**32 - 1."
            )
        kind = method_class(name)
        if device not in ("auto", "cpu") and not kind.uses_device_with(sources):
            raise SociolectError(
                f"{option('device', device)} does not apply to the method {name}, which runs on "
                "the CPU. Leave it out."
            )
        grid = candidates(kind.Settings, settings or {})
        return cls(name, grid, seed, device, tuple(sources), mask_topics)

    def method(self, settings: Any, language: str | None) -> Method:
        sources = tuple(source.for_language(language) for source in self.sources)
        context = Context(language, self.seed, self.device, self.name, sources)
        return method_class(self.name)(settings, context)

    def announce(self, corpus_size: int, targets: int, trainings: int = 1) -> None:
        """Say at the start if the work will take very long."""
        each = [self.method(one, None).expected_seconds(corpus_size, targets) for one in self.grid]
        seconds = trainings * (sum(each) + max(each) * (len(each) > 1))
        if seconds > _LONG_RUN_SECONDS:
            log.warning(
                f"{self.name} may take about {seconds / 3600:.1f} hours here. "
                "Fewer folds, targets or settings, or a GPU, would shorten that."
            )

    def search(
        self,
        dataset: Dataset,
        training: Training,
        validation: Mask,
        language: str | None,
    ) -> tuple[Any, list[dict[str, Any]]]:
        """The settings that do best on the validation authors, and a row for each one tried."""
        inside, outside = np.flatnonzero(~validation), np.flatnonzero(validation)
        tested = [target.take(outside) for target in training.targets]
        bootstrap = Bootstrap(training.groups[outside], self.seed)
        tried = [asdict(settings) for settings in self.grid]
        varied = [name for name, value in tried[0].items() if any(t[name] != value for t in tried)]
        if not any(target.known.any() for target in tested):
            raise SociolectError(
                "Too few authors have labels for a search. Give each setting once."
            )
        learners, judges, table = dataset.take(inside), dataset.take(outside), []
        for settings in track(self.grid, "Trying settings"):
            method = self.method(settings, language).blank()
            method.fit(learners.features(method, excerpts=False), training.take(inside))
            scores = method.score(judges.features(method, excerpts=False))
            for name, own in scores.items():  # No setting changes a source, whose scale differs.
                borrowed = np.any(
                    [np.zeros(own.shape[2]), *method.source_columns(name).values()], 0
                )
                scores[name] = own[..., ~borrowed]
            merits = [_merit(scores[t.name], t, bootstrap) for t in tested if t.known.any()]
            merit = percentile_interval(np.mean(merits, axis=0))
            shown = {name: getattr(settings, name) for name in varied}
            table.append({"settings": shown, **merit._asdict(), "authors": len(outside)})
        best = int(np.argmax(np.nan_to_num([row["value"] for row in table], nan=-np.inf)))
        return self.grid[best], [row | {"chosen": n == best} for n, row in enumerate(table)]


def _merit(scores: NDArray, target: Target, bootstrap: Bootstrap) -> Floats:
    """Draws of the accuracy, or for a number of 1 - RMSE / deviation."""
    pooled = scores.mean(axis=2)
    if not target.is_numeric:
        return bootstrap.draws(
            np.where(target.known, pooled.argmax(axis=1) == target.values, np.nan)
        )
    deviation = np.nanstd(target.values) or 1.0
    return 1 - rmse(pooled[:, 0] - target.values).draws(bootstrap) / deviation
