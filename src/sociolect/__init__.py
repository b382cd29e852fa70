"""Author profiling: estimate attributes of people from their writing.

Each name is imported on first use, so that the command starts at once.
"""

from typing import TYPE_CHECKING

from sociolect._base import forks as _forks  # noqa: F401 (it must see every fork)
from sociolect._base.lazy import lazy_names

if TYPE_CHECKING:
    from sociolect._base.errors import SociolectError as SociolectError
    from sociolect.api.category_rates import category_rates as category_rates
    from sociolect.api.check import check as check
    from sociolect.api.correlate import correlate as correlate
    from sociolect.api.demo import demo as demo
    from sociolect.api.evaluate import evaluate as evaluate
    from sociolect.api.explain import explain as explain
    from sociolect.api.lexicon import lexicon as lexicon
    from sociolect.api.predict import predict as predict
    from sociolect.api.predict import predict_on_cluster as predict_on_cluster
    from sociolect.api.regress import regress as regress
    from sociolect.api.report import write_report as write_report
    from sociolect.api.sample import sample as sample
    from sociolect.api.score import score as score
    from sociolect.api.shares import shares as shares
    from sociolect.api.train import train as train
    from sociolect.corpus import Corpus as Corpus
    from sociolect.estimators import ProfilerClassifier as ProfilerClassifier
    from sociolect.estimators import ProfilerRegressor as ProfilerRegressor
    from sociolect.io import read_batches as read_batches
    from sociolect.io import read_corpus as read_corpus
    from sociolect.io import write_table as write_table
    from sociolect.profiler import Profiler as Profiler
    from sociolect.profiler import load as load

__version__ = "0.2.0"

_MODULES = {
    "Corpus": "corpus",
    "Profiler": "profiler",
    "ProfilerClassifier": "estimators",
    "ProfilerRegressor": "estimators",
    "SociolectError": "_base.errors",
    "category_rates": "api.category_rates",
    "check": "api.check",
    "correlate": "api.correlate",
    "demo": "api.demo",
    "evaluate": "api.evaluate",
    "explain": "api.explain",
    "lexicon": "api.lexicon",
    "load": "profiler",
    "predict": "api.predict",
    "predict_on_cluster": "api.predict",
    "read_batches": "io",
    "read_corpus": "io",
    "regress": "api.regress",
    "sample": "api.sample",
    "score": "api.score",
    "shares": "api.shares",
    "train": "api.train",
    "write_report": "api.report",
    "write_table": "io",
}
__all__ = list(_MODULES)
__getattr__ = lazy_names(__name__, _MODULES)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
