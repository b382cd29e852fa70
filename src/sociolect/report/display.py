"""The contents of any result that prints as more than a plain table."""

import polars as pl

from sociolect._base.display import Details, Displayed
from sociolect.analysis.audit import Audit
from sociolect.analysis.correlation import Correlations
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation
from sociolect.analysis.lexicon import LearnedLexicon
from sociolect.analysis.study.results import Regression, Shares, Sheet
from sociolect.profiler import Profiler
from sociolect.report.blocks import Blocks
from sociolect.report.contents import (
    audit,
    correlation,
    evaluation,
    explanation,
    lexicon,
    model,
    study,
)


def contents(result: Displayed | pl.DataFrame, details: bool = False) -> Blocks:
    match result:
        case Details():
            return contents(result.result, details=True)
        case Audit():
            return audit.of_audit(result, details)
        case Correlations():
            return correlation.of_correlations(result, details)
        case Evaluation():
            return evaluation.of_evaluation(result, details)
        case AuthorExplanation():
            return explanation.of_author(result, details)
        case ModelExplanation():
            return explanation.of_model(result, details)
        case LearnedLexicon():
            return lexicon.of_lexicon(result)
        case Regression():
            return study.of_regression(result)
        case Shares():
            return study.of_shares(result)
        case Sheet():
            return study.of_sheet(result)
        case Profiler():
            return model.of_profiler(result, details)
    raise TypeError(type(result))
