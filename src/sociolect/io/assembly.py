"""Rows of documents and rows of labels become a Corpus."""

from dataclasses import replace
from logging import INFO

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.attributes import Attributes
from sociolect.corpus.author_rows import AuthorRows, sort_by_author_and_text
from sociolect.corpus.columns import PAN_TARGETS, column_key
from sociolect.corpus.conflicts import Conflict
from sociolect.corpus.corpus import Corpus, characters
from sociolect.corpus.labels.maps import parse_maps
from sociolect.corpus.labels.spelling import normalise_label, normalise_language
from sociolect.corpus.notes import Note
from sociolect.corpus.target import Target
from sociolect.io import limits
from sociolect.io.ids import check_ids_are_whole
from sociolect.io.options import ReadOptions
from sociolect.io.rates import average_rates
from sociolect.io.source import Source


def assemble(rows: pl.DataFrame, source: Source, options: ReadOptions) -> Corpus:
    """Make a Corpus from all the cleaned rows of some authors. `source` gives their labels."""
    if rows["text"].estimated_size() > limits.MAX_AUTHOR_BYTES:
        limits.check_authors([rows], source.name)
    rows = sort_by_author_and_text(rows)
    authors = rows["author"].unique(maintain_order=True)
    if not options.auditing:
        check_ids_are_whole(authors, source.name)
    notes = list(source.notes)
    tables = []
    if source.labels is not None:
        labels = source.labels.sort("author", maintain_order=True)
        if options.scoring:
            authors = pl.concat([authors, labels["author"]]).unique().sort()
        else:
            labels = labels.filter(pl.col("author").is_in(authors.implode()))
        tables.append(AuthorRows.of_sorted(labels, authors))
    all_rows = AuthorRows.of_sorted(rows, authors)
    documents = all_rows.filter(rows["text"].is_not_null())
    attributes = _attributes((all_rows, *tables), source, options)
    targets, conflicts = ([], []) if options.unlabelled else _targets(attributes, source, options)
    if not options.unlabelled:
        notes += _idle_rules(attributes)
    if not options.auditing:
        notes += [conflict.note() for conflict in conflicts]

    used = {"lang", "genre", *(column_key(name) for name in options.keep)}
    used.update(column_key(target.name) for target in targets)
    if options.rates:
        rates, sizes = average_rates(all_rows, source.name, used.union(attributes.label_names))
        used.update(rates.columns)
    else:
        rates, sizes = None, characters(documents)
    ignored = [name for name in attributes.columns if name not in used]
    if ignored and not options.scoring:
        notes.append(ignored_columns(ignored))
    return Corpus(
        name=source.name,
        authors=authors.to_list(),
        targets={target.name: target for target in targets},
        sizes=sizes,
        edition=source.edition,
        rates=rates,
        conflicts=tuple(conflicts),
        _documents=documents,
        _attributes=attributes,
        _default_language=normalise_language(options.lang or ""),
        _id_type=source.id_type,
        _notes=tuple(notes),
    )


def ignored_columns(names: list[str]) -> Note:
    return Note("columns ignored", examples=names, level=INFO)


def _attributes(tables: tuple[AuthorRows, ...], source: Source, options: ReadOptions) -> Attributes:
    present = {name for table in tables for name in table.frame.columns}
    names = dict.fromkeys([*source.label_names, *PAN_TARGETS, *options.target_keys])
    label_names = tuple(name for name in names if name in present)
    rules = parse_maps(options.maps)
    return Attributes(source.name, tables, label_names, rules, options.drop_conflicts)


def _targets(
    attributes: Attributes, source: Source, options: ReadOptions
) -> tuple[list[Target], list[Conflict]]:
    defaults = [
        name for name in attributes.label_names if name in (*PAN_TARGETS, *source.default_targets)
    ]
    if options.auditing:
        attributes = replace(attributes, drop_conflicts=True)
    found, conflicts = attributes.targets(options.targets or defaults)
    targets = []
    for target in found:
        if f"{column_key(target.name)} (2)" in attributes.columns:
            raise SociolectError(
                f"{source.name} has two columns named {target.name!r}. Rename one."
            )
        if target.known.any():
            targets.append(target)
        elif options.targets and not (options.auditing and conflicts):
            raise SociolectError(
                f"{source.name}: no author has a label for {target.name}. Choose another "
                f"{option('targets')}, or give the labels with {option('labels')}."
            )
    return targets, conflicts


def _idle_rules(attributes: Attributes) -> list[Note]:
    """A rule that changes nothing may hold a typing error."""
    notes = []
    for name, rules in attributes.rules.items():
        key = attributes.key_of(name)
        spelled = (normalise_label(key, value) for value in attributes.spellings(key))
        labels = list(filter(None, spelled))
        for rule in rules:
            if not any(map(rule.matches, labels)):
                words = f"{option('maps')}: no {key} value becomes {rule.new_label or 'NA'}"
                notes.append(Note(words))
    return notes
