"""A model's answers for one author, and the passages that moved them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from sociolect import __version__
from sociolect._base.display import Displayed, reporting
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.analysis.explanation.error_rates import ErrorRates, error_rates
from sociolect.analysis.explanation.model import about_model
from sociolect.analysis.explanation.passages import Passage, cut_passages, extremes
from sociolect.analysis.explanation.readout import Readout
from sociolect.analysis.explanation.removal import Removals, remove_passages
from sociolect.analysis.explanation.split import split_passages
from sociolect.corpus import Corpus
from sociolect.methods.base import Method
from sociolect.profiler import Profiler
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.profiler.languages import route
from sociolect.profiler.notes import weak_target_notes
from sociolect.stats.calibration.calibrators import ClassCalibration

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# An exact split needs memory for every n-gram of the text, times the outputs.
_LONGEST_SPLIT = 2_000_000

Basis = Literal["split", "removal", "halves"]


@dataclass(frozen=True)
class ExplainedPrediction:
    """One target's answer, as `predict` gives it, and its grounds.

    Attributes:
        beats_baseline: Whether that was shown on held-out texts like this one and of its length.
        total: The log10 odds of `answer` against `runner_up`, or the number itself.
        probabilities: By class, from the likeliest down.
        log10_lr: Of `answer` against the other classes; None for unfamiliar text.
        log10_lr_against: Of `answer` against each other class; empty for unfamiliar text.
        low, high: A number's 90% interval.
        basis: What a passage's amount is. "split": its exact part of `total`. "removal": what
            `total` loses without it. "halves": the mean of that loss over random halves of the
            text, where most single removals change nothing. None for a table of rates.
        passages: From the highest amount to the lowest.
        remainder: Where the split is exact, what the passages lack to add up to `total`: the
            `other_text`, the model's `start`, and the `calibration` of its confidence or range.
        sources: Each source's part of `total`, which the passages and the remainder then lack.
    """

    target: str
    answer: str | float
    total: float
    beats_baseline: bool
    runner_up: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    log10_lr: float | None = None
    log10_lr_against: dict[str, float] = field(default_factory=dict)
    low: float | None = None
    high: float | None = None
    basis: Basis | None = None
    passages: list[Passage] = field(default_factory=list)
    remainder: dict[str, float] | None = None
    sources: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class AuthorExplanation(Displayed):
    """The answers for one author. `model` is as in a ModelExplanation.

    Attributes:
        language: That of the model which answered.
        characters: None for a table of rates.
        sha256: The fingerprint of the author's id and text.
        scores: How each target did on held-out `texts` of `shortest` to `longest` characters, like
            this one. There are no rows where that was not measured.
    """

    author: str
    corpus: str
    language: str | None
    characters: int | None
    sha256: str
    unfamiliar: bool
    answers: list[ExplainedPrediction]
    model: dict[str, Any]
    scores: list[dict[str, Any]]
    notes: list[str]

    def plot(self) -> "Figure":
        """A bar for each passage, in a chart for each target."""
        return reporting("plots").of_author(self)

    def to_dict(self) -> dict[str, Any]:
        """JSON values."""
        return {"sociolect": __version__, **asdict(self)}


def explain_author(model: Profiler, one: Corpus, names: list[str], top: int) -> AuthorExplanation:
    language = _language(model, one, names)
    fitted = model.models[language]
    raw = fitted.score(one)
    estimates, unfamiliar, size = fitted.estimate(raw), bool(raw.unfamiliar[0]), int(one.sizes[0])
    text = _Text(fitted.method, one.texts()[0], top) if one.rates is None else None
    targets = {name: fitted.targets[name] for name in names if name in fitted.targets}
    answers, scores, chosen = [], [], fitted.choose(estimates)
    notes = weak_target_notes({language: replace(fitted, targets=targets)})
    for name, target in targets.items():
        ranking = np.argsort(-estimates[name][0], kind="stable")
        if name in chosen and (given := chosen[name][0]) != ranking[0]:
            notes.append(
                f"The answer for {name} is {target.classes[given]}, though "
                f"{target.classes[ranking[0]]} is likelier alone: no training author had that "
                "together with the other answers."
            )
            ranking = np.append(given, ranking[ranking != given])
        rates = ErrorRates() if unfamiliar else error_rates(target, size, in_characters=bool(text))
        scores += [{"language": language} | row for row in rates.rows]
        notes += rates.notes
        answer = _answer(target, estimates[name][0], ranking, unfamiliar, rates.beats_baseline)
        readout = Readout.of(target.calibration, size, ranking)
        answers.append(text.ground(answer, readout, raw.scores[name][0]) if text else answer)
    if unfamiliar:
        notes.append(
            "This text is unlike the training data, so the model cannot tell. Its answers are held "
            "close to a guess and have no likelihood ratio or known error rate, and the passages "
            "are no evidence."
        )
    notes += text.notes() if text else ["A table of rates has no text, so there are no passages."]
    return AuthorExplanation(
        author=one.authors[0],
        corpus=one.name,
        language=language,
        characters=size if text else None,
        sha256=one.with_targets([]).fingerprint(),
        unfamiliar=unfamiliar,
        answers=answers,
        model=about_model(model),
        scores=scores,
        notes=notes,
    )


def _language(model: Profiler, one: Corpus, names: list[str]) -> str | None:
    who = f"The author {one.authors[0]!r} of {one.name}"
    if not one.sizes[0]:
        raise SociolectError(f"{who} has no text, so there is no answer. Choose another author.")
    able = [key for key, own in model.models.items() if own.targets.keys() & names]
    for language in route(one, model.models):
        if language in able:
            return language
    raise SociolectError(
        f"{who} writes in {one.languages[0] or 'no stated language'}, and the model knows "
        f"{listing(names)} only in {listing(key or 'no stated language' for key in able)}. Train "
        f"on that language, or state the author's with a lang column or {option('lang')}."
    )


def _answer(
    target: FittedTarget, estimate: NDArray, ranking: NDArray, unfamiliar: bool, is_shown: bool
) -> ExplainedPrediction:
    """`ranking` has the answer first, and then the other classes from the likeliest down."""
    calibration, classes = target.calibration, target.classes
    if not isinstance(calibration, ClassCalibration):
        number, low, high = estimate.tolist()
        return ExplainedPrediction(target.name, number, number, is_shown, low=low, high=high)
    first, second = ranking[:2]
    against = calibration.pairwise_evidence(estimate, first)
    return ExplainedPrediction(
        target.name,
        classes[first],
        float(np.log10(estimate[first] / estimate[second])),
        is_shown,
        classes[second],
        {classes[row]: float(estimate[row]) for row in np.argsort(-estimate, kind="stable")},
        None if unfamiliar else float(calibration.evidence(estimate[None])[0, first]),
        {} if unfamiliar else {classes[row]: float(against[row]) for row in ranking[1:]},
    )


class _Text:
    """One author's passages. Each way of removing them is tried at most once, for all targets."""

    def __init__(self, method: Method, text: str, top: int) -> None:
        self.method, self.text, self.top = method, text, top
        self.spans = cut_passages(text)
        self.removals: dict[Basis, Removals] = {}

    def ground(
        self, answer: ExplainedPrediction, readout: Readout, scores: NDArray
    ) -> ExplainedPrediction:
        """The answer with its passages."""
        splittable = len(self.text) <= _LONGEST_SPLIT
        attribution = self.method.attribute(self.text, answer.target) if splittable else None
        if attribution is None:
            return self._by_removal(answer, readout)
        passages, rest = split_passages(self.text, self.spans, attribution, readout, self.top)
        rest["calibration"] = answer.total - readout.offset - float(readout.amounts(scores))
        columns = self.method.source_columns(answer.target)
        sources = {name: float(readout.amounts(scores * own)) for name, own in columns.items()}
        rest["start"] -= sum(sources.values())
        return replace(answer, basis="split", passages=passages, remainder=rest, sources=sources)

    def _by_removal(self, answer: ExplainedPrediction, readout: Readout) -> ExplainedPrediction:
        basis: Basis = "removal"
        amounts = self._removed(basis).amounts(answer.target, readout)
        if 2 * np.count_nonzero(amounts) < len(amounts):
            basis = "halves"
            amounts = self._removed(basis).amounts(answer.target, readout)
        rows = extremes(amounts, self.top)
        pairs = zip(self.removals[basis].spans[rows].tolist(), amounts[rows].tolist(), strict=True)
        passages = [Passage(self.text[start:end], start, amount) for (start, end), amount in pairs]
        return replace(answer, basis=basis, passages=passages)

    def _removed(self, basis: Basis) -> Removals:
        if basis not in self.removals:
            by_halves = basis == "halves"
            self.removals[basis] = remove_passages(self.method, self.text, self.spans, by_halves)
        return self.removals[basis]

    def notes(self) -> Iterator[str]:
        removals = self.removals.get("removal")
        if removals and len(removals.spans) < len(self.spans):
            yield (
                f"The answers rest on the whole text, but only a random {len(removals.spans):,} "
                f"of its {len(self.spans):,} passages were tried by removal."
            )
        if removals and removals.sections > 1:
            yield (
                f"The text is long, so it was dealt into {removals.sections:,} sections and each "
                "passage was removed from its section alone. Those amounts are approximate."
            )
