"""Fonts for users' text in a figure. Matplotlib shapes any script, but looks for no font itself."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont, TTLibError
from matplotlib import rcParams
from matplotlib.font_manager import FontEntry, FontProperties, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

from sociolect._base.progress import log
from sociolect._base.wording import listing
from sociolect.text.scanner import Kind, tokenize

# Matplotlib draws boxes with the first, and nothing with the second.
_UNUSABLE = ("Last Resort", "Color")
# A font of bitmaps opens only at a size that it holds: these are Noto's and Apple's.
_EMOJI_SIZES = (109, 160)
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


class Fonts:
    """The font of Matplotlib's settings, and as few installed ones as some texts need besides."""

    def __init__(self, texts: Iterable[str]) -> None:
        wanted = _visible("".join(texts))
        self._held: dict[str, set[str]] = {}
        for family in rcParams["font.family"]:
            file = fontManager.findfont(FontProperties(family=[family]))
            self._held[family] = _held(file, file.face_index, wanted)
        self._missing = wanted.difference(*self._held.values())
        self._foreign = frozenset(self._missing)
        # Han characters have regional forms, and a font for each region.
        region = "JP" if any(_script(one) in ("HIRAGANA", "KATAKANA") for one in wanted) else "SC"
        fonts = sorted(
            _installed() if self._missing else [],
            key=lambda font: ("Sans" not in font.name, region not in font.name, len(font.name)),
        )
        others = {font.name: _held(font.fname, font.index, wanted) for font in fonts}
        while useful := [name for name in others if others[name] & self._missing]:
            best = max(useful, key=lambda name: len(others[name] & self._missing))
            self._held[best] = others[best]
            self._missing -= others[best]

    def needs_another(self, text: str) -> bool:
        return not self._foreign.isdisjoint(text)

    def families(self, text: str) -> list[str]:
        """One that has the whole text goes first, since letters of two fonts do not join."""
        return sorted(self._held, key=lambda family: not _visible(text) <= self._held[family])

    def spelled(self, text: str) -> str:
        """With a name or a number, and no empty box, for each character that no font has."""
        return "".join(_stand_in(one) if one in self._missing else one for one in text)

    def warn(self) -> None:
        if needed := sorted(set(map(_font_for, self._missing))):
            log.warning(
                f"No installed font has {listing(sorted(self._missing), 5)}, so the figure gives "
                f"their names or numbers. Install {listing(needed)} (free, from Google) and draw "
                "it again, or write an .html report, which uses the browser's fonts."
            )


def fit_fonts(texts: Iterable[Text], for_browser: bool = False) -> None:
    """Give each text the fonts that it needs. For a browser, they only serve to measure it."""
    texts = [text for text in texts if not text.get_text().isascii()]
    fonts = Fonts(text.get_text() for text in texts)
    for text in texts:
        if fonts.needs_another(text.get_text()):
            # Many a script's font has no bold.
            text.set(fontfamily=fonts.families(text.get_text()), fontweight="normal")
            if not for_browser:
                # As outlines: a PDF would hold an OpenType font under the name of TrueType.
                text.set(text=fonts.spelled(text.get_text()), path_effects=[Normal()])
    if not for_browser:
        fonts.warn()


def is_emoji(text: str) -> bool:
    return [token.kind for token in tokenize(text)] == [Kind.EMOJI]


def emoji_picture(text: str) -> Image.Image | None:
    """Matplotlib cannot draw with a colour font, and Pillow can. None if no such font has it."""
    for font, held in _emoji_fonts() if is_emoji(text) else []:
        if _visible(text) <= held:
            _, _, width, height = map(int, font.getbbox(text))
            picture = Image.new("RGBA", (width, height), (255, 255, 255, 0))
            ImageDraw.Draw(picture).text((0, 0), text, "black", font, embedded_color=True)
            if box := picture.getbbox():
                return picture.crop(box)
    return None


@cache
def _emoji_fonts() -> list[tuple[ImageFont.FreeTypeFont, set[str]]]:
    fonts = []
    for file in sorted(one for one in findSystemFonts() if "emoji" in Path(one).name.lower()):
        for size in _EMOJI_SIZES:
            with suppress(OSError, TTLibError), TTFont(file, fontNumber=0, lazy=True) as tables:
                fonts.append((ImageFont.truetype(file, size), set(map(chr, tables.getBestCmap()))))
                break
    return fonts


def _installed() -> Iterator[FontEntry]:
    # Matplotlib lists the fonts once and for all, and so lacks any that was installed since.
    for file in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(file)
    for font in sorted(fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        is_plain = font.style == "normal" and font.weight == 400 and Path(font.fname).exists()
        if is_plain and not any(word in font.name for word in _UNUSABLE):
            yield font


def _held(file: str, index: int, wanted: set[str]) -> set[str]:
    font = FT2Font(file, face_index=index)
    return {one for one in wanted if font.get_char_index(ord(one))}


def _visible(text: str) -> set[str]:
    """Without blanks, joiners and variation selectors, which need no glyph."""
    characters = set(text) - set("\ufe0e\ufe0f")
    return {one for one in characters if unicodedata.category(one) != "Cf" and not one.isspace()}


def _script(character: str) -> str:
    return unicodedata.name(character, "").replace("-", " ").partition(" ")[0]


def _stand_in(character: str) -> str:
    name = unicodedata.name(character, "") if is_emoji(character) else ""
    return f"[{name.lower() or f'U+{ord(character):04X}'}]"


def _font_for(character: str) -> str:
    if is_emoji(character) or unicodedata.category(character) == "Sk":
        return "Noto Emoji"
    if (script := _script(character)) in _CJK:
        return "Noto Sans CJK"
    is_letter = unicodedata.category(character)[0] in "LM"
    return f"Noto Sans {script.title()}" if is_letter else "Noto Sans Symbols"
