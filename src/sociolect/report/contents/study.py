"""Shares, regressions, and the sheet of authors to label."""

import polars as pl

from sociolect._base.wording import counted, listing, option
from sociolect.analysis.study.results import LABELS_ONLY, MINUS, Fitted, Regression, Shares, Sheet
from sociolect.io.sheets import STRATUM, STRATUM_SIZE, WEIGHT
from sociolect.report.blocks import Blocks, Column, Table
from sociolect.report.contents.frames import MOST_ROWS, rows_left_out

_WORTH = "Worth is how many labels alone would give as narrow an interval."


def of_shares(result: Shares) -> Blocks:
    table, keys = result.head(MOST_ROWS), [*filter(None, [result.by]), "target", "class"]
    columns = [Column.of(table[name])._replace(is_context=name != "class") for name in keys]
    kinds = " or ".join(dict.fromkeys("share" if one else "mean" for one in table["class"]))
    heading = f"{kinds or 'share'} (95% interval)"
    estimates = Column.of_intervals(heading, table["share", "low", "high"])
    columns.append(estimates._replace(cells=[one or "cannot tell" for one in estimates.cells]))
    if "labels" in table:
        columns += [_labels_only(table), Column.of(table["labels"]), _worth(table)]
    yield Table("", columns, len(keys))
    yield from rows_left_out(table.height, result.height)
    yield from _differences(result)
    if "labels" in table:
        yield _WORTH


def _differences(result: Shares) -> Blocks:
    if not (result.by and result.references):
        return
    values = result[result.by].unique(maintain_order=True).to_list()
    pairs = pl.concat(
        result.filter(pl.col(result.by).is_in(values[values.index(one) + 1 :])).select(
            pl.concat_str(result.by, pl.lit(f" − {one}")).alias("pair"),
            "target",
            "class",
            *(pl.nth(result.get_column_index(MINUS + one) + n).alias(str(n)) for n in range(3)),
        )
        for one in result.references
    ).drop_nulls("0")
    if shown := min(pairs.height, MOST_ROWS):
        keys = [pairs["pair"].alias(result.by), pairs["target"], pairs["class"]]
        columns = [Column.of(one.head(shown)) for one in keys]
        columns.append(Column.of_intervals("difference (95% interval)", pairs[:shown, 3:]))
        yield Table("Differences", columns, 3)
        yield from rows_left_out(shown, pairs.height)


def of_regression(result: Regression) -> Blocks:
    columns = [
        Column.of(result["term"]),
        Column.of_intervals("estimate (95% interval)", result["estimate", "low", "high"]),
        Column.of_probabilities(result["p"]),
        _labels_only(result),
        _worth(result),
    ]
    yield Table(title(result.fitted), columns, 1)
    yield f"{basis(result.fitted)} {_WORTH}"


def title(fitted: Fitted) -> str:
    kind = f"log odds of {fitted.event}" if fitted.event else "linear"
    return f"{fitted.formula} ({kind})"


def basis(fitted: Fitted) -> str:
    weighted = ", with sampling weights" * fitted.is_weighted
    grouped = f", in {counted(fitted.groups, 'group')}" if fitted.groups else ""
    return (
        f"{counted(fitted.authors, 'author')}, of whom {fitted.labelled:,} are labelled with "
        f"{listing(fitted.labels)}{grouped}{weighted}."
    )


def _labels_only(table: pl.DataFrame) -> Column:
    return Column.of_intervals("labels only", table.select(LABELS_ONLY))


def _worth(table: pl.DataFrame) -> Column:
    return Column.of(table["effective_labels"].alias("worth"))


def of_sheet(result: Sheet) -> Blocks:
    if result.needed is not None:
        counts = result.needed["labels", "low", "high"].rows()
        columns = [Column.of(result.needed[name]) for name in ("target", "class")]
        cells = ["{:,} ({:,} to {:,})".format(*row) for row in counts]
        columns.append(Column("labels (likely range)", cells, "interval"))
        yield Table(f"Labels needed for ±{result.margin:g}, the pilot's included", columns, 2)
    if STRATUM in result:
        strata = result.group_by(STRATUM).agg(
            authors=pl.first(STRATUM_SIZE), drawn=pl.len(), weight=pl.first(WEIGHT)
        )
        strata = strata.sort(-pl.col("authors"), STRATUM).head(MOST_ROWS)
        yield Table("", list(map(Column.of, strata)), 1)
    names = result.columns[1 : result.get_column_index("text")]
    yield (
        f"A sheet of {result.height:,} of the {counted(result.authors, 'author')}. Fill in "
        f"{listing(names)} from the top down, and give it with {option('labels')}."
    )
