"""A model's answers for one author, and the passages that moved them."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect import __version__
from sociolect._base.display import Displayed, reporting
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.analysis.explanation.error_rates import ErrorRates, error_rates
from sociolect.analysis.explanation.evidence import Evidence, Question
from sociolect.analysis.explanation.grounds import AuthorText, Basis
from sociolect.analysis.explanation.model import about_model
from sociolect.analysis.explanation.passages import Passage
from sociolect.analysis.explanation.readout import Readout
from sociolect.corpus import Corpus
from sociolect.profiler import Profiler
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.profiler.languages import route
from sociolect.profiler.notes import weak_target_notes
from sociolect.stats.calibration.calibrators import ClassCalibration

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class NamedHypotheses(NamedTuple):
    """The classes of the user's two hypotheses. With none `against`, that is all the others."""

    hypothesis: str
    against: list[str]


@dataclass(frozen=True)
class ExplainedPrediction:
    """One target's answer, as `predict` gives it, and its grounds.

    Attributes:
        beats_baseline: Whether that was shown on held-out texts like this one and of its length.
        total: The log10 odds of `answer` against `runner_up`, or the number itself. Where the
            user named hypotheses, their log10 likelihood ratio.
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
        evidence: For classes, the likelihood ratio of two hypotheses, and how far it holds.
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
    evidence: Evidence | None = None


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
        return reporting("figures.explanation").of_author(self)

    def to_dict(self) -> dict[str, Any]:
        """JSON values."""
        return {"sociolect": __version__, **asdict(self)}


def explain_author(
    model: Profiler, one: Corpus, names: list[str], top: int, named: NamedHypotheses | None
) -> AuthorExplanation:
    language = _language(model, one, names)
    fitted = model.models[language]
    raw = fitted.score(one)
    estimates, unfamiliar, size = fitted.estimate(raw), bool(raw.unfamiliar[0]), int(one.sizes[0])
    text = AuthorText(fitted, one.texts()[0], top) if one.rates is None else None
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
        own, readout = raw.scores[name][0], Readout.of(target.calibration, size, ranking)
        if target.classes:
            question = _question(target, ranking[0], named, language)
            evidence = question.weigh(estimates[name][0], size, unfamiliar)
            of_ratio = Readout.of_ratio(question.calibration, size, question.hypotheses, own)
            evidence = text.with_omissions(evidence, question, of_ratio) if text else evidence
            answer = replace(answer, evidence=evidence)
            if named:
                total = float(question.log10_ratios(estimates[name])[0])
                answer, readout = replace(answer, total=total), of_ratio
        grounds = text.grounds(name, answer.total, readout, own)._asdict() if text else {}
        answers.append(replace(answer, **grounds))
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


def _question(
    target: FittedTarget, answer: int, named: NamedHypotheses | None, language: str | None
) -> Question:
    if named is None:
        return Question.of(target, answer, [], is_named=False)
    wanted = [named.hypothesis, *named.against]
    if lacking := [name for name in wanted if name not in target.classes]:
        raise SociolectError(
            f"No training author who writes in {language or 'no stated language'} has the "
            f"{target.name} {listing(lacking)}. Choose from: {listing(target.classes)}."
        )
    first, *others = map(target.classes.index, wanted)
    return Question.of(target, first, others, is_named=True)


def _answer(
    target: FittedTarget, estimate: NDArray, ranking: NDArray, unfamiliar: bool, is_shown: bool
) -> ExplainedPrediction:
    """`ranking` has the answer first, and then the other classes from the likeliest down."""
    calibration, classes = target.calibration, target.classes
    if not isinstance(calibration, ClassCalibration):
        number, low, high = estimate.tolist()
        return ExplainedPrediction(target.name, number, number, is_shown, low=low, high=high)
    first, second = ranking[:2]
    pairs = {classes[row]: Question.of(target, first, [row], False) for row in ranking[1:]}
    against = {name: float(one.log10_ratios(estimate[None])[0]) for name, one in pairs.items()}
    return ExplainedPrediction(
        target.name,
        classes[first],
        float(np.log10(estimate[first] / estimate[second])),
        is_shown,
        classes[second],
        {classes[row]: float(estimate[row]) for row in np.argsort(-estimate, kind="stable")},
        None if unfamiliar else float(calibration.evidence(estimate[None])[0, first]),
        {} if unfamiliar else against,
    )
