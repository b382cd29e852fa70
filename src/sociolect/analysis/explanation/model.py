"""What a model has learned, and how far it can be trusted."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from sociolect import __version__
from sociolect._base.display import Displayed, reporting
from sociolect.analysis.explanation.features import FeatureLists, top_features
from sociolect.profiler import Profiler
from sociolect.profiler.notes import weak_target_notes
from sociolect.text.masking import LEGEND

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class LearnedTarget:
    """One target in one language."""

    language: str | None
    target: str
    is_numeric: bool
    beats_baseline: bool
    features: FeatureLists


@dataclass(frozen=True, repr=False)
class ModelExplanation(Displayed):
    """The top features of every target.

    Attributes:
        model: The method, and for each language its settings, details, training authors, and
            for each target the part of the blend that each of its `sources` has. A model that
            masks topics has `kept_words`.
        scores: The rows of `Profiler.scores`.
    """

    model: dict[str, Any]
    targets: list[LearnedTarget]
    scores: list[dict[str, Any]]
    notes: list[str]

    def plot(self) -> "Figure":
        """A bar for each top feature, in a chart for each class."""
        return reporting("figures.explanation").of_model(self)

    def to_dict(self) -> dict[str, Any]:
        """JSON values."""
        return {"sociolect": __version__, **asdict(self)}


def explain_model(model: Profiler, names: list[str], top: int) -> ModelExplanation:
    targets = [
        LearnedTarget(
            language,
            name,
            fitted.targets[name].is_numeric,
            fitted.targets[name].beats_baseline,
            top_features(fitted, name, top),
        )
        for language, fitted in model.models.items()
        for name in names
        if name in fitted.targets
    ]
    scores = [row for row in model.scores.to_dicts() if row["target"] in names]
    notes = [f"{link} They were held out together." for link in model.fitted.links]
    notes += weak_target_notes(model.models)
    if model.fitted.languages[0].mask:
        notes.append(f"Topics are masked: {LEGEND}.")
    return ModelExplanation(about_model(model), targets, scores, notes)


def about_model(model: Profiler) -> dict[str, Any]:
    languages = [
        {
            "language": language,
            "authors": fitted.authors,
            "settings": asdict(fitted.method.settings),
            "kept_words": fitted.mask and fitted.mask.words,
            "details": fitted.method.details(),
            "sources": {name: one.sources for name, one in fitted.targets.items() if one.sources},
        }
        for language, fitted in model.models.items()
    ]
    return {
        "method": model.fitted.context.method,
        "trained_by": model.fitted.trained_by,
        "seed": model.fitted.context.seed,
        "group": model.fitted.group,
        "languages": languages,
    }
