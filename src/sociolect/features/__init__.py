"""scikit-learn transformers for your own pipelines.

Each is imported on first use, so that the default method never waits for scikit-learn.
"""

from sociolect._base.lazy import lazy_names

_MODULES = {
    "NgramVectorizer": "ngrams",
    "CategoryCounter": "categories",
    "SvmRfeSelector": "selection",
    "InformationGainSelector": "selection",
    "OddsRatioSelector": "selection",
    "ManualSelector": "selection",
    "ForwardBackwardSelector": "selection",
    "SecondOrderAttributes": "soa",
    "LatentSemantics": "lsa",
}
__all__ = list(_MODULES)
__getattr__ = lazy_names(__name__, _MODULES)
