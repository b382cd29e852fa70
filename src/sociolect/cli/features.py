import sociolect
from sociolect.cli import options
from sociolect.cli.reading import reads_texts


@reads_texts
def features(
    reading: options.ReadingFlags,
    source: options.Source,
    output: options.Table = None,
    dictionary: options.Dictionary = None,
) -> None:
    """Write each author's word-category rates, or a weighted lexicon's scores."""
    sociolect.category_rates(
        source, dictionary, output=options.or_standard_output(output), **reading
    )
