from typing import Annotated

from typer import Option

from sociolect.cli import options
from sociolect.cli.reading import reads_corpus
from sociolect.methods import DEFAULT


@reads_corpus
def evaluate(
    reading: options.Reading,
    sources: options.Sources,
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="NAME", help=f"{options.METHOD_HELP} Repeatable."),
    ] = None,
    folds: Annotated[
        str | None, Option(metavar="K|loo", help="Stratified folds (10), or leave one out.")
    ] = None,
    test: Annotated[str | None, Option(metavar="CORPUS", help="Test on another corpus.")] = None,
    test_labels: Annotated[
        str | None,
        Option(metavar="FILE", help="The test corpus's labels, if not in it or --labels."),
    ] = None,
    by: Annotated[str | None, Option(metavar="genre", help="Leave out each genre in turn.")] = None,
    targets: options.Targets = None,
    settings: options.Settings = None,
    dictionary: options.Dictionary = None,
    group: options.Group = "auto",
    slices: Annotated[
        list[str] | None, Option("--slice", metavar="COLUMN", help="Also score each subgroup.")
    ] = None,
    adapt: options.Adapt = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    report: options.Report = None,
) -> None:
    """Score methods on authors that they were not trained on."""
    from sociolect.analysis.evaluation import protocols as evaluation
    from sociolect.links.groups import group_column
    from sociolect.report.evaluation import print_evaluation
    from sociolect.report.pages import check_report_path, write_report
    from sociolect.report.terminal import print_json

    if report is not None:
        check_report_path(report, [*sources, test, test_labels, dictionary, reading.get("labels")])
    chosen = options.parse_settings(settings, dictionary)
    keep = [name for name in (group_column(group), by, *(slices or [])) if name]
    reading |= {"targets": targets, "keep": keep}
    corpus = options.read_and_summarise(sources, reading, alongside=[test, test_labels])
    tested = None
    if test is not None:
        tested = options.read_and_summarise(
            [test],
            reading | ({"labels": test_labels} if test_labels else {}),
            alongside=[*sources, reading.get("labels")],
        )
    result = evaluation.evaluate(
        corpus,
        methods or [DEFAULT],
        folds,
        test=tested,
        by=by,
        group=group,
        settings=chosen,
        slices=slices or [],
        adapt=adapt,
        seed=seed,
        device=device,
        cluster=cluster,
    )
    if as_json:
        print_json(result.to_dict())
    else:
        print_evaluation(result)
    if report is not None:
        write_report(result, report, inputs=reading | {"test_labels": test_labels})
