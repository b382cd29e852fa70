"""Explanations on the terminal, and the wording that their pages share."""

import textwrap
from collections.abc import Mapping
from typing import Any

import polars as pl

from sociolect._base.wording import counted
from sociolect.analysis.explanation import AuthorExplanation, ExplainedPrediction, ModelExplanation
from sociolect.report.terminal import figure, print_scores, print_text
from sociolect.stats.measures import HEADLINE_MEASURES

CAUTION = "These answers are uncertain estimates, and no ground for a decision about a person."
NOTATION = "‹…› is a run of characters, and ¶ the end of a line or document."
_WIDTH = 96


def print_explanation(result: ModelExplanation | AuthorExplanation) -> None:
    if isinstance(result, ModelExplanation):
        _print_model(result)
    else:
        _print_author(result)
    for note in *result.notes, CAUTION:
        print_text(note)


def signed(amount: float) -> str:
    return ("+" if amount > 0 else "") + figure(amount + 0.0)


def probability(value: float) -> str:
    """Never rounded to certainty."""
    return ">0.999" if value > 0.999 else "<0.001" if value < 0.001 else figure(value)


def spelled_out(value: Any) -> str:
    """A setting, or a detail of a fit, on one line."""
    if isinstance(value, Mapping):
        pairs = (f"{key}: {spelled_out(item)}" for key, item in value.items() if item is not None)
        return "; ".join(pairs)
    return ", ".join(map(spelled_out, value)) if isinstance(value, list | tuple) else str(value)


def meaning(answer: ExplainedPrediction) -> str:
    """What the amounts of an answer's passages are."""
    unit = f"the log10 odds of {answer.answer} against {answer.runner_up}"
    unit = "the estimate" if answer.runner_up is None else unit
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
        ("these passages", sum(passage.amount for passage in answer.passages)),
        ("the other text", round(answer.remainder["other_text"], 9)),
        (limits, round(answer.remainder["calibration"], 9)),
    ]


def _print_model(result: ModelExplanation) -> None:
    several = len(result.model["languages"]) > 1
    for target in result.targets:
        where = f" ({target.language or 'no stated language'})" if several else ""
        flag = "" if target.beats_baseline else ": not shown to beat the baseline"
        print_text(f"{target.target}{where}{flag}")
        for label, features in target.features.items():
            # A feature may hold blanks, and must not be broken over two lines.
            names = "  ".join(feature.name.replace(" ", "\xa0") for feature in features)
            print_text(_hanging(f"  {label}:  ", names or "(none)").replace("\xa0", " "))
        print_text("")
    print_text(f"The strongest features come first. {NOTATION}\n")
    for own in result.model["languages"]:
        where = f" ({own['language'] or 'no stated language'})" if several else ""
        for name, detail in {"settings": own["settings"], **own["details"]}.items():
            print_text(_hanging(f"{name}{where}: ", spelled_out(detail)))
    print_text("")
    _print_held_out(result)


def _print_author(result: AuthorExplanation) -> None:
    size = "" if result.characters is None else f", {counted(result.characters, 'character')}"
    print_text(f"{result.author} in {result.corpus}{size}\n")
    for answer in result.answers:
        flag = " (unfamiliar text: cannot tell)" if result.unfamiliar else ""
        flag += "" if answer.beats_baseline else " (not shown to beat the baseline)"
        print_text(f"{answer.target}: {_summary(answer)}{flag}")
        if answer.passages:
            print_text(_hanging("  ", meaning(answer)))
        elif result.characters is not None:
            print_text("  No passage moved this answer.")
        for passage in answer.passages:
            print_text(_hanging(f"  {signed(passage.amount):>8}  ", passage.text))
        if parts := ledger(answer):
            terms = ", ".join(f"{signed(amount)} from {name}" for name, amount in parts)
            print_text(_hanging(f"  In all {figure(answer.total)}: ", terms))
        print_text("")
    _print_held_out(result)


def _summary(answer: ExplainedPrediction) -> str:
    if not isinstance(answer.answer, str):
        ends = f"{figure(answer.low)} to {figure(answer.high)}"
        return f"{figure(answer.answer)}, 90% interval {ends}"
    ratio = "" if answer.log10_lr is None else f", log10 likelihood ratio {answer.log10_lr:.2f}"
    return f"{answer.answer}, probability {probability(answer.probabilities[answer.answer])}{ratio}"


def _print_held_out(result: ModelExplanation | AuthorExplanation) -> None:
    headline = [row for row in result.scores if row["measure"] in HEADLINE_MEASURES]
    title = f"{result.model['method']} on held-out training authors"
    print_scores(title, pl.DataFrame(headline, infer_schema_length=None))


def _hanging(head: str, text: str) -> str:
    lines = textwrap.wrap(text, max(40, _WIDTH - len(head)), break_on_hyphens=False)
    return head + f"\n{' ' * len(head)}".join(lines)
