"""Explanations, and the wording that their pages share."""

import polars as pl

from sociolect._base.wording import counted, figure
from sociolect.analysis.explanation import AuthorExplanation, ExplainedPrediction, ModelExplanation
from sociolect.report.blocks import Blocks, Entries
from sociolect.report.contents.evidence import (
    SCALE,
    alternative,
    of_evidence,
    sides,
    verdict,
    with_ends,
)
from sociolect.report.contents.model import (
    at_lengths,
    held_out,
    of_fit,
    of_language,
    of_sources,
    pointer_to,
)
from sociolect.report.formatting import probability, signed

CAUTION = "These answers are uncertain estimates, and no ground for a decision about a person."
NOTATION = (
    "[…] is a word category or a habit, ‹…› a run of characters, and ¶ the end of a line or "
    "document."
)


def of_model(result: ModelExplanation, details: bool) -> Blocks:
    for target in result.targets:
        flag = "" if target.beats_baseline else ": not shown to beat the baseline"
        entries = [
            # A feature may hold blanks, and must not be broken over two lines.
            (f"{label}:", "\xa0· ".join(one.name.replace(" ", "\xa0") for one in own) or "(none)")
            for label, own in target.features.items()
        ]
        yield Entries(target.target + of_language(target.language, result.model) + flag, entries)
    yield f"The strongest features come first. {NOTATION}"
    yield from of_sources(result.model)
    table = pl.DataFrame(result.scores, infer_schema_length=None)
    yield from held_out(result.model["method"], table, details)
    if details:
        yield from of_fit(result.model)
    yield from [*result.notes, CAUTION]
    yield from pointer_to("All measures, and the model's settings", details)


def of_author(result: AuthorExplanation, details: bool) -> Blocks:
    size = "" if result.characters is None else f", {counted(result.characters, 'character')}"
    masked = ", with topics masked" * any(
        own["kept_words"] is not None for own in result.model["languages"]
    )
    yield f"Author {result.author} in {result.corpus}{size}{masked}"
    cases = [(one.target, one.evidence) for one in result.answers if one.evidence]
    for target, evidence in cases:
        yield from of_evidence(target, evidence, result.characters is not None)
    if details or not any(evidence.is_named for _, evidence in cases):
        entries = [(f"{one.target}:", predicted(one, result, details)) for one in result.answers]
        yield Entries("The model's answers", entries)
        yield from error_rates(result)
    for answer in result.answers if result.characters is not None else ():
        entries = [(signed(passage.amount), passage.text) for passage in answer.passages]
        sources = answer.sources.items()
        entries += [(signed(part), f"(the whole text, by {name})") for name, part in sources]
        entries.append(("", meaning(answer) if entries else "No passage moved this answer."))
        if details and (parts := ledger(answer)):
            terms = ", ".join(f"{signed(amount)} from {name}" for name, amount in parts)
            entries.append(("", f"In all {figure(answer.total)}: {terms}."))
        yield Entries(f"Passages for {answer.target}", entries)
    yield from [SCALE] * any(evidence.validation is not None for _, evidence in cases)
    yield from [*result.notes, CAUTION]
    yield from pointer_to("The ratio against each class, and how the amounts add up", details)


def error_rates(result: AuthorExplanation, only: str | None = None) -> Blocks:
    texts = "authors" if result.characters is None else "texts of about this length"
    title = f"How the model did on held-out {texts}"
    rows = [row for row in result.scores if only in (None, row["target"])]
    return at_lengths(title, pl.DataFrame(rows, infer_schema_length=None))


def summary(answer: ExplainedPrediction, result: AuthorExplanation) -> str:
    """One line: the evidence, or a number's estimate."""
    if (evidence := answer.evidence) is None:
        return predicted(answer, result, details=False)
    return (
        f"{evidence.hypothesis} against {alternative(evidence)}, likelihood ratio "
        f"{with_ends(evidence.strength)}: {verdict(evidence.strength, evidence)}"
    )


def predicted(answer: ExplainedPrediction, result: AuthorExplanation, details: bool) -> str:
    if isinstance(answer.answer, str):
        text = f"{answer.answer}, probability {probability(answer.probabilities[answer.answer])}"
    else:
        ends = f"{figure(answer.low)} to {figure(answer.high)}"
        text = f"{figure(answer.answer)}, 90% interval {ends}"
    if answer.log10_lr is not None:
        ratios = [f"{ratio:.2f} against {name}" for name, ratio in answer.log10_lr_against.items()]
        if len(ratios) > 1:
            ratios = [f"{answer.log10_lr:.2f} against the rest", *ratios[: None if details else 1]]
        text += f"; log10 likelihood ratio {', '.join(ratios)}"
    return f"{text} ({flag})" if (flag := warning(answer, result)) else text


def warning(answer: ExplainedPrediction, result: AuthorExplanation) -> str:
    if result.unfamiliar:
        return "unfamiliar text: cannot tell"
    if not any(row["target"] == answer.target for row in result.scores):
        return "not measured at this length"
    return "" if answer.beats_baseline else "not shown to beat the baseline at this length"


def towards(answer: ExplainedPrediction) -> list[str]:
    """What a positive and a negative amount favour, for classes."""
    if answer.evidence is not None and answer.evidence.is_named:
        return sides(answer.evidence)
    return [str(answer.answer), str(answer.runner_up)]


def meaning(answer: ExplainedPrediction) -> str:
    """What the amounts of an answer's passages are."""
    unit = "the estimate"
    if answer.evidence is not None:
        kind = "likelihood ratio" if answer.evidence.is_named else "odds"
        unit = f"the log10 {kind} of {' against '.join(towards(answer))}"
    if answer.basis == "split":
        return f"Each amount is that passage's part of {unit}."
    where = ", on average over random halves of the text" * (answer.basis == "halves")
    return f"Each amount is what {unit} would lose without that passage{where}."


def ledger(answer: ExplainedPrediction) -> list[tuple[str, float]]:
    """Where the split is exact, the amounts that add up to the total."""
    if answer.remainder is None:
        return []
    limits = "limits on the range" if answer.runner_up is None else "calibration of confidence"
    return [
        ("the model's start", answer.remainder["start"]),
        *((f"the source {name}", amount) for name, amount in answer.sources.items()),
        ("these passages", sum(passage.amount for passage in answer.passages)),
        ("the other text", round(answer.remainder["other_text"], 9)),
        (limits, round(answer.remainder["calibration"], 9)),
    ]
