"""A likelihood ratio in words, for the terminal, the notebook and the page alike."""

from sociolect._base.wording import counted, option
from sociolect.analysis.explanation import Evidence, Omission, Strength
from sociolect.report.blocks import Blocks, Entries
from sociolect.report.formatting import shortened, with_interval
from sociolect.stats.evidence.validation import Rate, Validation
from sociolect.stats.evidence.verbal_scale import SOURCE, STEPS

_DOUBTS = {
    "no text": "nothing is left of the text",
    "unfamiliar": "the text is unlike the training data",
    "no validation": "the model holds no validation",
    "too short": "no held-out text was as short",
    "too few": "too few held-out texts validate these hypotheses",
    "uninformative": "the model is not shown to tell these hypotheses apart at this length",
    "near 1": "the interval is not clear of the range from 1/2 to 2",
    "beyond bounds": "the held-out texts can support no ratio that strong",
}
_NO_VALIDATION = (
    "This model was adapted, or saved by an earlier version, so it lacks the held-out figures for "
    "an interval, a verbal scale and a Tippett plot. Train it again to get them."
)
SCALE = (
    "The verbal scale ("
    + ", ".join(f"{words} from {start:,}" for start, words in STEPS.items())
    + f") follows the {SOURCE}. It is read at the interval's cautious end."
)


def ratio(log10_lr: float) -> str:
    """To two digits, and below 1 as a fraction."""
    shown = f"{float(f'{10 ** abs(log10_lr):.2g}'):,.10g}"
    return f"1/{shown}" if log10_lr < 0 and shown != "1" else shown


def with_ends(strength: Strength, name: str = "") -> str:
    if strength.log10_lr is None:
        return "none"
    if strength.low is None or strength.high is None:
        return f"{ratio(strength.log10_lr)} (no interval)"
    return f"{ratio(strength.log10_lr)} ({name}{ratio(strength.low)} to {ratio(strength.high)})"


def alternative(evidence: Evidence) -> str:
    *most, last = evidence.against
    if len(most) > 5:
        return f"one of {len(evidence.against)} other classes"
    return f"{', '.join(most)} or {last}" if most else last


def sides(evidence: Evidence) -> list[str]:
    """Short names of the two hypotheses."""
    return [evidence.hypothesis, "the alternative" if evidence.against[1:] else evidence.against[0]]


def verdict(strength: Strength, evidence: Evidence) -> str:
    if strength.verbal is None or strength.cautious is None:
        return "cannot tell"
    return f"{strength.verbal} support for {sides(evidence)[strength.cautious < 0]}"


def reason(strength: Strength) -> str:
    """Why the verdict is what it is."""
    if strength.doubt is not None or strength.cautious is None:
        return _DOUBTS[strength.doubt or "near 1"]
    if strength.cautious in (strength.low, strength.high):
        return f"read at the cautious end of the interval, {ratio(strength.cautious)}"
    return f"read at {ratio(strength.cautious)}, the furthest that the validation can support"


def omissions(evidence: Evidence) -> list[tuple[str, Omission]]:
    both = ("word", evidence.without_word), ("passage", evidence.without_passage)
    return [(kind, one) for kind, one in both if one is not None]


def quoted(omission: Omission, width: int = 80) -> str:
    text = shortened(" ".join(omission.text.split()), width)
    return f"“{text}”" + f" (all {omission.occurrences:,} uses)" * (omission.occurrences > 1)


def search(evidence: Evidence) -> str:
    """How the word and the passage were found."""
    tried = [
        f"the {one.tried:,} most telling of " * (one.tried < one.total)
        + f"its {counted(one.total, kind.replace('word', 'different word'))}"
        for kind, one in omissions(evidence)
    ]
    alone = " It is a single passage." * (evidence.without_passage is None)
    return (
        f"The text was read again without each of {' and '.join(tried)}. Shown is the removal that "
        f"counts most against the ratio.{alone}"
    )


def caveats(evidence: Evidence) -> list[str]:
    found = _reliance(evidence) + [_NO_VALIDATION] * (evidence.strength.doubt == "no validation")
    if evidence.better is not None:
        found.append(f"The text fits {evidence.better} better than either hypothesis.")
    if not evidence.is_named and evidence.against[1:] and evidence.strength.verbal:
        found.append(
            "The model chose this hypothesis after reading the text. Name those of the case with "
            f"{option('hypothesis')} and {option('against')}."
        )
    return found


def share(rate: Rate) -> str:
    return f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})"


def texts_of(validation: Validation, has_text: bool) -> str:
    count = sum(rate.texts for rate in validation.misleading)
    if not has_text:
        return counted(count, "held-out author")
    lengths = f"{validation.shortest:,} to {validation.longest:,} characters"
    return f"{counted(count, 'held-out text')} of {lengths}"


def of_evidence(target: str, evidence: Evidence, has_text: bool) -> Blocks:
    strength, validation = evidence.strength, evidence.validation
    entries = [("Verdict:", f"{verdict(strength, evidence)} ({reason(strength)})")]
    if strength.log10_lr is not None:
        log10 = f"log10 likelihood ratio {strength.log10_lr:.2f}"
        entries.insert(0, ("Ratio:", f"{with_ends(strength, '95% interval ')}; {log10}"))
    for kind, one in omissions(evidence):
        left = [with_ends(one.strength), *[verdict(one.strength, evidence)] * bool(strength.verbal)]
        entries.append((f"Less one {kind}:", f"without {quoted(one)}: {', '.join(left)}"))
    if validation is not None:
        cllr = with_interval(**vars(validation.cllr))
        costs = f"Cllr {cllr}, its minimum {validation.cllr_min:.3f}"
        entries.append(("Validation:", f"{costs}, on {texts_of(validation, has_text)}"))
        pairs = zip(("Misleading:", ""), sides(evidence), validation.misleading, strict=True)
        for head, name, rate in pairs:
            entries.append((head, f"{rate.count:,} of {rate.texts:,} under {name}, {share(rate)}"))
    entries += [("Note:", note) for note in caveats(evidence)]
    title = f"Evidence on {target}: {evidence.hypothesis} against {alternative(evidence)}"
    yield Entries(title, entries)


def _reliance(evidence: Evidence) -> list[str]:
    """A warning, where the verdict is weaker without one word or passage."""
    whole, cautious = verdict(evidence.strength, evidence), evidence.strength.cautious or 0
    for kind, one in omissions(evidence) if evidence.strength.verbal else ():
        left = verdict(one.strength, evidence)
        is_weaker = one.strength.verbal is None or (one.strength.cautious or 0) / cautious < 1
        if left != whole and is_weaker:
            return [f"This verdict rests on one {kind}. Without {quoted(one, 60)}: {left}."]
    return []
