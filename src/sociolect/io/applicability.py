"""An option that would change nothing is refused, as its user expects something of it."""

import os

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus.columns import NEVER_LABELS, column_key
from sociolect.corpus.labels.maps import parse_maps
from sociolect.io.formats.frames import is_frame
from sociolect.io.opening import open_source
from sociolect.io.options import ReadOptions
from sociolect.io.source import Source

_WHY_NOT = {
    "author_column": "has no column of ids",
    "text_column": "is not a table",
    "columns": "is not a CSV file or a workbook",
    "encoding": "has no text that needs decoding",
}


def check_options_apply(source: Source, options: ReadOptions) -> None:
    """`source` stands for all that is read, the labels included."""
    for name, reason in _WHY_NOT.items():
        is_idle = getattr(options, name) and name not in source.takes
        if is_idle and not any(_takes(other, name, options) for other in options.alongside):
            raise SociolectError(
                f"{option(name)} does not apply to {source.name}, which {reason}. Leave it out."
            )
    if options.labelled_only and source.labels is None:
        raise SociolectError(
            f"{option('labelled_only')} needs a list of authors. Give one with {option('labels')}."
        )
    if options.unlabelled and not options.alongside:
        _check_labels_are_used(source, options)


def _takes(other: object, name: str, options: ReadOptions) -> bool:
    if not (is_frame(other) or isinstance(other, str | os.PathLike)):
        return False
    # Standard input cannot be looked at twice.
    return (isinstance(other, str) and other == "-") or name in open_source(other, options).takes


def _check_labels_are_used(source: Source, options: ReadOptions) -> None:
    used = {"lang", "genre", *options.target_keys, *map(column_key, options.keep)}
    if unused := [name for name in parse_maps(options.maps) if name not in used]:
        raise SociolectError(
            f"{option('maps')} does not apply to {listing(unused)}, as labels are not used here. "
            "Leave it out."
        )
    if options.drop_conflicts and not (options.targets or options.keep):
        raise SociolectError(
            f"{option('drop_conflicts')} does not apply, as labels are not used here. Leave it out."
        )
    if options.labels is None or options.labelled_only or source.labels is None:
        return
    if used.isdisjoint(source.labels.columns):
        columns = (name for name in source.labels.columns if name not in NEVER_LABELS)
        raise SociolectError(
            f"{option('labels')} does not apply here: it has {listing(columns) or 'only ids'}, but "
            f"only {listing(sorted(used))} would be used. Leave it out."
        )
