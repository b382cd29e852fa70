from sociolect.cli import options
from sociolect.cli.reading import reads_corpus


@reads_corpus
def features(
    reading: options.Reading,
    source: options.Source,
    output: options.Table = None,
    dictionary: options.Dictionary = None,
) -> None:
    """Write each author's word-category rates."""
    from sociolect._base.progress import track
    from sociolect.analysis.rates import category_rates
    from sociolect.io import read_batches
    from sociolect.report.terminal import write_or_show

    options.check_table(output, [source, dictionary, reading.get("labels")])
    with read_batches(source, **reading, unlabelled=True) as batches:
        write_or_show(
            (category_rates(one, dictionary) for one in track(batches, "Counting")), output
        )
