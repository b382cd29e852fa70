"""The table of methods. Each is imported only when asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from sociolect._base.errors import SociolectError

if TYPE_CHECKING:
    from sociolect.methods.base import Method

DEFAULT = "stack"
NAMES = {
    "stack": "stack.method.Stack",
    "ngram": "ngram.Ngram",
    "liwc": "liwc.method.Liwc",
    "soa-lsa": "soa_lsa.SoaLsa",
    "ensemble": "ensemble.method.Ensemble",
    "cnn": "cnn.Cnn",
}


def method_class(name: str) -> type["Method"]:
    if name not in NAMES:
        raise SociolectError(f"There is no method {name!r}. Choose one of: {', '.join(NAMES)}.")
    module, _, attribute = NAMES[name].rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
