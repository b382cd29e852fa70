"""Any result as text or HTML."""

import html
import io
from contextlib import redirect_stdout
from typing import Any


def print_result(result: Any) -> None:
    from sociolect.report import audit, evaluation, explanation, model

    printers: dict[str, Any] = {
        "Audit": audit.print_audit,
        "Evaluation": evaluation.print_evaluation,
        "Profiler": model.print_model,
    }
    printers.get(type(result).__name__, explanation.print_explanation)(result)


def as_text(result: Any) -> str:
    if not hasattr(result, "model_"):
        return f"Profiler({result.method!r})"
    with redirect_stdout(io.StringIO()) as text:
        print_result(result)
    return text.getvalue()


def as_html(result: Any) -> str:
    return f"<pre>{html.escape(as_text(result))}</pre>"
