"""A table of word weights that can be published."""

from sociolect.analysis.lexicon.learning import LearnedLexicon, learn_lexicon

__all__ = ["LearnedLexicon", "learn_lexicon"]
