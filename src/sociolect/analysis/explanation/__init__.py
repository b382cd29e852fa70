"""What a model has learned, and why it gave one author its answer."""

from sociolect.analysis.explanation.author import AuthorExplanation, ExplainedPrediction
from sociolect.analysis.explanation.evidence import Evidence, Omission, Strength
from sociolect.analysis.explanation.features import Feature, corpus_features
from sociolect.analysis.explanation.model import ModelExplanation
from sociolect.analysis.explanation.passages import Passage, Word

__all__ = [
    "AuthorExplanation",
    "Evidence",
    "ExplainedPrediction",
    "Feature",
    "ModelExplanation",
    "Omission",
    "Passage",
    "Strength",
    "Word",
    "corpus_features",
]
