"""How the ensemble reads a text: words and characters without stop words, and tags with them.

The model keeps its list of stop words. Without a language, or a list for it, they stay in.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from sociolect._base.errors import SociolectError
from sociolect._base.parallel import slices_by_size
from sociolect._base.progress import log, track
from sociolect._base.wording import option
from sociolect.methods import linear
from sociolect.methods.base import Features, State
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.stop_words import blank_out, stop_words_of
from sociolect.text.tagging import TagAnalyzer, Tagger, default_tagger, load_tagger
from sociolect.text.texts import Texts

_CHARACTERS_AT_A_TIME = 10_000_000
_VIEWS = {
    "words": Analyzer("regex-word", 1, 3),
    "characters": Analyzer("char", 3, 7),
    "tags": TagAnalyzer("word", 1, 3, lowercase=False),
}


class Reader:
    """The tagger is loaded on first use, so that a model can be inspected without it."""

    def __init__(self, settings: Any, language: str | None) -> None:
        self.settings, self.language = settings, language
        self.views = {name: view for name, view in _VIEWS.items() if name in settings.views}
        self.trained_with: dict[str, str] | None = None

    @cached_property
    def stop_words(self) -> Sequence[str]:
        return stop_words_of(self.language) if self.settings.remove_stop_words else []

    @cached_property
    def tagger(self) -> Tagger:
        if self.trained_with:
            name, version = self.trained_with["name"], self.trained_with["version"]
            tagger = load_tagger(name)
            if tagger.version != version:
                note = "The model was trained with the tagger %s %s. Version %s may tag otherwise."
                log.warning(note, name, version, tagger.version)
            return tagger
        try:
            return load_tagger(self.settings.tagger or default_tagger(self.language))
        except SociolectError as error:
            without = (
                "To do without part-of-speech tags, give "
                f"{option('settings', 'views=words,characters')}."
            )
            raise SociolectError(f"{error}\n{without}") from None

    def content(self, texts: Sequence[str]) -> list[str]:
        return blank_out(texts, self.stop_words)

    def read(self, texts: Sequence[str]) -> Features:
        """The texts as each view counts them."""
        features: dict[str, Texts] = {}
        if lexical := [view for view in self.views if view != "tags"]:
            parts = slices_by_size(Texts.of(texts).lengths, _CHARACTERS_AT_A_TIME)
            content = Texts.joined(Texts.packed(self.content(texts[part])) for part in parts)
            features = dict.fromkeys(lexical, content)
        if "tags" in self.views:
            tagger = self.tagger
            features["tags"] = Texts.of([tagger.tag(text).tags for text in track(texts, "Tagging")])
        return features

    def spread(
        self, text: str, view: str, vocabulary: Vocabulary, amounts: NDArray
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Share each n-gram's amount among the places where it stands in the text."""
        tagged = self.tagger.tag(text) if view == "tags" else None
        seen = tagged.tags if tagged else self.content([text])[0]
        starts, ends, shares = linear.spread(seen, self.views[view], vocabulary, amounts)
        return (*tagged.locate(starts, ends), shares) if tagged else (starts, ends, shares)

    def state(self) -> State:
        tagger = self.trained_with
        if "tags" in self.views and not tagger:
            tagger = {"name": self.tagger.name, "version": self.tagger.version}
        return {"stop_words": list(self.stop_words), "tagger": tagger}

    def restore(self, state: State, views: dict[str, Analyzer]) -> None:
        self.views = views
        self.stop_words = [str(word) for word in state["stop_words"]]
        if "tags" in self.views:
            self.trained_with = {key: str(state["tagger"][key]) for key in ("name", "version")}
