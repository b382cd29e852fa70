"""Author profiling: estimate attributes of people from their writing.

Each name is imported on first use, so that the command starts at once.
"""

from typing import TYPE_CHECKING

from sociolect._base.lazy import lazy_names

if TYPE_CHECKING:
    from sociolect._base.errors import SociolectError as SociolectError
    from sociolect.analysis.audit import check as check
    from sociolect.analysis.correlation import correlate as correlate
    from sociolect.analysis.evaluation.protocols import evaluate as evaluate
    from sociolect.analysis.explanation import explain as explain
    from sociolect.analysis.population.shares import shares as shares
    from sociolect.analysis.scoring import score as score
    from sociolect.cluster.prediction import predict_on_cluster as predict_on_cluster
    from sociolect.corpus import Corpus as Corpus
    from sociolect.io import read_batches as read_batches
    from sociolect.io import read_corpus as read_corpus
    from sociolect.io import write_table as write_table
    from sociolect.profiler import Profiler as Profiler
    from sociolect.profiler import load as load
    from sociolect.report.pages import write_report as write_report

__version__ = "0.1.0"

_MODULES = {
    "Corpus": "corpus",
    "Profiler": "profiler",
    "SociolectError": "_base.errors",
    "check": "analysis.audit",
    "correlate": "analysis.correlation",
    "evaluate": "analysis.evaluation.protocols",
    "explain": "analysis.explanation",
    "load": "profiler",
    "predict_on_cluster": "cluster.prediction",
    "read_batches": "io",
    "read_corpus": "io",
    "score": "analysis.scoring",
    "shares": "analysis.population.shares",
    "write_report": "report.pages",
    "write_table": "io",
}
__all__ = list(_MODULES)
__getattr__ = lazy_names(__name__, _MODULES)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
