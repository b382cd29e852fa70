from typing import Annotated

from typer import Option

import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_corpus
from sociolect.methods import DEFAULT


@reads_corpus
def evaluate(
    reading: options.ReadingFlags,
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
    test_columns: Annotated[
        list[str] | None,
        Option(
            "--test-column",
            metavar="NAME=OWN",
            help="The test table's own name for author, text or a target. Repeatable.",
        ),
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Leave out each genre, prompt or year in turn.")
    ] = None,
    targets: options.Targets = None,
    settings: options.Settings = None,
    dictionary: options.Dictionary = None,
    use: options.Use = None,
    mask_topics: options.MaskTopics = False,
    group: options.Group = "auto",
    slices: Annotated[
        list[str] | None, Option("--slice", metavar="COLUMN", help="Also score each subgroup.")
    ] = None,
    adapt: options.Adapt = False,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cluster: options.Cluster = None,
    details: options.Details = False,
    as_json: options.Json = False,
    report: options.Report = None,
) -> None:
    """Score methods on authors that they were not trained on."""
    result = sociolect.evaluate(
        sources,
        methods or [DEFAULT],
        folds,
        test=test,
        test_labels=test_labels,
        test_columns=options.parse_pairs("--test-column", test_columns),
        by=by,
        group=group,
        settings=options.parse_pairs("--set", settings),
        dictionary=dictionary,
        use=use,
        mask_topics=mask_topics,
        slices=slices or [],
        adapt=adapt,
        seed=seed,
        device=device,
        cluster=cluster,
        report=report,
        targets=targets,
        **reading,
    )
    options.show(result, details, as_json)
