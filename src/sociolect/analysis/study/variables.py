"""Where each variable of a formula comes from: the labels, or a column that most authors have."""

from dataclasses import replace

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.analysis.study.formula import Formula
from sociolect.analysis.study.labels import Labels
from sociolect.analysis.study.study import Study, UnknownColumn
from sociolect.corpus import Target
from sociolect.corpus.columns import column_key
from sociolect.corpus.labels.interpretation import make_target
from sociolect.corpus.labels.spelling import check_separators, normalise_label


def possible_labels(formula: Formula, labels: Labels) -> list[str]:
    if names := [name for name in formula.variables if name in labels]:
        return names
    raise formula.error(
        f"names no column of {labels.name}, which has: {listing(labels.columns, 30) or 'only ids'}"
    )


def read_variables(formula: Formula, study: Study) -> tuple[list[Target], list[Target]]:
    """The labels, with a row for each row of their table, and the covariates, for every author.

    A table of labels may also hold covariates, or copies of the corpus's. Those are the columns
    that most authors have, provided that another is scarce.
    """
    table, authors = study.roster.table, len(study.roster)
    names = possible_labels(formula, study.labels)
    for name in formula.variables:
        if name not in names and column_key(name) not in table:
            raise UnknownColumn(name)
    labels = {name: _label(formula, study, name) for name in names}
    in_labels = {name: study.for_everyone(one).known.sum() for name, one in labels.items()}
    in_corpus = {name: _filled(table, column_key(name)) for name in formula.variables}
    scarce = [name for name in names if 2 * max(in_labels[name], in_corpus[name]) <= authors]
    covariates = [
        study.for_everyone(labels[name])
        if name in labels and in_labels[name] >= in_corpus[name]
        else _covariate(formula, study, name)
        for name in formula.variables
        if name not in (scarce or names)
    ]
    for one in covariates:
        if not one.known.any():
            raise SociolectError(
                f"No author has a value of {one.name}. Take it out of the formula."
            )
    return [labels[name] for name in scarce or names], covariates


def _filled(table: pl.DataFrame, key: str) -> int:
    if key not in table:
        return 0
    short = table[key].filter(table[key].str.len_bytes() < 8).unique()  # such as NA
    missing = [cell for cell in short if normalise_label(key, cell) is None]
    return table[key].count() - int(table[key].is_in(missing).sum())


def _label(formula: Formula, study: Study, name: str) -> Target:
    own = study.learner.classes(name)
    kind = ":class" if formula.is_read_as_class(name) or own else ""
    return replace(study.labels.target(name + kind, own or ()), name=name)


def _covariate(formula: Formula, study: Study, name: str) -> Target:
    key, source = column_key(name), study.roster.name
    cells = study.roster.table[key]
    spelled = {cell: normalise_label(key, cell) for cell in cells.drop_nulls().unique().to_list()}
    kind = "class" if formula.is_read_as_class(name) else None
    labels = list(map(spelled.get, cells.to_list()))
    target = make_target(source, key, kind, labels, study.labels.rules.get(key, []))
    if target.is_numeric:
        check_separators(source, name, spelled)
    return replace(target, name=name, values=np.asarray(target.values, np.float64))
