"""What a read left out or guessed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from logging import DEBUG, WARNING

from sociolect._base.progress import log
from sociolect._base.wording import counted, listing

EXAMPLES = 3


@dataclass(frozen=True)
class Note:
    """Shown as `3 files ignored: a, b, c`. Notes with the same words are added up.

    A loss or a guess is a WARNING, mere information INFO, and DEBUG is only counted.
    """

    words: str
    count: int = 0
    noun: str = ""
    examples: Sequence[str] = ()
    level: int = WARNING


def note_lines(notes: Iterable[Note]) -> list[tuple[int, str]]:
    """The level and the text of each kind of note, warnings first."""
    kinds = defaultdict(list)
    for note in notes:
        if note.level > DEBUG and (note.count or not note.noun):
            kinds[note.level, note.noun, note.words].append(note)
    lines = []
    for (level, noun, words), alike in kinds.items():
        examples = list(dict.fromkeys(example for note in alike for example in note.examples))
        examples = [one if len(one) <= 60 else f"...{one[-57:]}" for one in examples]  # paths
        shown = listing(examples)
        if noun:
            count = sum(note.count for note in alike)
            words, examples = f"{counted(count, noun)} {words}", sorted(examples)[:EXAMPLES]
            shown = listing(examples) + (", ..." if 0 < len(examples) < count else "")
        lines.append((level, f"{words}: {shown}" if shown else words))
    return sorted(lines, key=lambda line: -line[0])


def log_notes(source: str, notes: Iterable[Note]) -> None:
    for level, line in note_lines(notes):
        log.log(level, line if source in line else f"{source}: {line}")
