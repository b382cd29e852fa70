from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.analysis.study.results import Sheet
from sociolect.analysis.study.roster import Roster, Wanted
from sociolect.analysis.study.sampling import (
    Strata,
    allocation,
    draw_sheet,
    labels_needed,
    pilot_rows,
)
from sociolect.analysis.study.study import Study
from sociolect.api.arguments import PathLike, as_list, check_count, input_paths
from sociolect.api.studies import learner_of, read_labels, rereadable, streamed
from sociolect.corpus.columns import split_target
from sociolect.io.options import CorpusLike, LabelOptions
from sociolect.io.sheets import check_sheet_path, write_sheet
from sociolect.io.writing import check_output
from sociolect.links.groups import AUTO
from sociolect.sources.opening import Use


@expand_keywords
def sample(
    corpus: CorpusLike,
    n: int | None = None,
    output: PathLike | None = None,
    *,
    by: str | None = None,
    targets: Sequence[str] | str | None = None,
    margin: float | None = None,
    use: Use = None,
    seed: int = 0,
    device: str = "auto",
    **options: Unpack[LabelOptions],
) -> Sheet:
    """Draw authors to label, as a sheet that `shares` and `regress` take as their `labels`.

    Args:
        corpus: Anything that `read_corpus` takes, or the batches from `read_batches`.
        n: The rows of the sheet, a pilot's included. By default as many as `margin` needs.
        output: An .xlsx, .csv or .tsv file. One with anything filled in is never replaced.
        by: A column of strata, each of which gets rows as the root of its size.
        targets: The columns to fill in.
        margin: The wanted half width of the shares' intervals. The result's `needed` has the labels
            that this takes, as foretold from the pilot.
        use: Sources that the study will blend in.
        options: Those of `read_corpus`. `labels` are a pilot, whose rows the sheet keeps.
    """
    check_count("n", n)
    if n is None and margin is None:
        raise SociolectError(
            f"Say how many authors to draw with {option('n')}, or give a pilot's "
            f"{option('labels')} and the {option('margin')} that you want."
        )
    if margin is not None and not (margin > 0 and "labels" in options):
        raise SociolectError(
            f"{option('margin')} needs a number above 0, such as 0.03 for ±3 points, and the "
            f"{option('labels')} of a pilot of about 100 authors."
        )
    if use and margin is None:
        raise SociolectError(f"{option('use')} only bears on {option('margin')}. Leave it out.")
    if output is not None:
        check_output(Path(output), input_paths(corpus, options.get("labels"), use))
        check_sheet_path(Path(output))
    pilot, columns = read_labels(options), [by] if by else []
    names = as_list(targets) or (pilot.default_targets() if pilot else ["label"])
    learner = learner_of(None, use, AUTO, seed, device, options if margin else {})
    with streamed(rereadable(corpus), columns, pilot, options) as batches:
        needed = None
        if pilot and margin:
            study = Study(batches, pilot, learner, [split_target(x)[0] for x in names], columns)
            roster, strata = study.roster, Strata.of(study.roster, by)
            needed = labels_needed(study, names, strata, margin)
        else:
            roster = Roster.of(batches, Wanted(set(), columns))
            strata = Strata.of(roster, by)
        earlier = pilot_rows(roster, strata, pilot, names)
        counts = allocation(strata, earlier, n, needed)
        table = draw_sheet(batches, roster, strata, earlier, counts, names, pilot, seed)
    if output is not None:
        check_sheet_path(Path(output))  # Someone may have begun on it meanwhile.
        write_sheet(table, Path(output))
        log.info(f"Wrote {output}")
    return Sheet.of(table, len(roster), margin, needed)
