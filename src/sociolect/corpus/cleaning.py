"""Documents as their readers saw them: no markup, no entities, and one typography."""

import html
import re
import unicodedata
from functools import lru_cache
from html.entities import html5

import polars as pl

from sociolect.corpus.typography import SUBSTITUTE, fold, fold_column

DOCUMENT_BREAK = "\x1e"

_BLOCKS = (
    "address|article|aside|blockquote|br|caption|center|dd|div|dl|dt|figcaption|figure|footer|form"
    "|h[1-6]|header|hr|li|nav|ol|option|p|pre|section|table|td|th|title|tr|ul"
)
_INLINE = (
    "a|abbr|acronym|area|audio|b|big|body|button|cite|code|col|colgroup|del|em|embed|font|head|html"
    "|i|iframe|img|input|ins|label|link|map|mark|meta|noscript|object|param|q|s|script|select|small"
    "|source|span|strike|strong|style|sub|sup|tbody|textarea|tfoot|thead|time|tt|u|video|wbr|xml"
)
_NAME = f"(?:{_BLOCKS}|{_INLINE})"
_ATTRIBUTES = r"\s+[\w:-]+\s*=[^<>]*>"
# People write "<3", "a<b and c>d", "<sigh>" and "the <script> tag": none of these proves HTML.
_PROOF_OF_HTML = re.compile(rf"</{_NAME}>|<(?:br|hr|li|p)\s*/?>|<{_NAME}{_ATTRIBUTES}", re.I)
_LITERAL_BRACKET = re.compile(
    rf"<(?!/?{_NAME}(?:\s[^<>]*|/)?>|/?[a-z]\w*:[a-z]\w*(?:\s[^<>]*|/)?>|\w+{_ATTRIBUTES}"
    r"|!--|!\[|!doctype|\?xml)",
    re.I,
)
_BLOCK_TAG = re.compile(rf"(?=</?(?:{_BLOCKS})[\s/>])(?!</br)", re.I)
# An HTML parser's time grows with the square of the nesting, so it gets few tags at a time.
_RUN_OF_TAGS = re.compile(r"(?:<[^<]*|[^<]+){1,1000}")
_BLANK_LINES = re.compile(r"\n\s*\n")
# The semicolon is required: "&copy=1" in a link is not an entity.
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_ODD_SPACE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\xa0]")

# Most documents hold none of these, and never reach Python. The second line is what NFC can change.
_NEEDS_CLEANING = (
    r"[<\x00-\x08\x0b-\x1f\xa0\ufeff"
    r"\p{M}\u0374-\u0387\u0958-\u095f\u09dc-\u09df\u0a33-\u0a5e\u0b5c\u0b5d\u0f43-\u0f69"
    r"\u1100-\u11ff\u1f71-\u2001\u2126-\u212b\u2329\u232a\u2adc\uf900-\ufb4e"
    r"\U0001d15e-\U0001d1c0\U0002f800-\U0002fa1d]|&#?[a-zA-Z0-9]+;"
)


def clean_documents(documents: pl.Series) -> pl.Series:
    """Clean each document. One that is left empty becomes null."""
    rows = documents.str.contains(f"{SUBSTITUTE}|{_NEEDS_CLEANING}").arg_true()
    if len(rows):
        folded = fold_column(documents.gather(rows))
        odd = folded.str.contains(_NEEDS_CLEANING).arg_true()
        cleaned = pl.Series([_clean(one) for one in folded.gather(odd).to_list()], dtype=pl.String)
        documents = documents.clone().scatter(rows, folded.scatter(odd, cleaned))
    documents = documents.str.strip_chars()
    return (
        documents.scatter((documents == "").arg_true(), None)
        if documents.min() == ""
        else documents
    )


def _clean(document: str) -> str:
    document = document.replace("\x00", "").replace("\ufeff", "")
    if "<" in document and _PROOF_OF_HTML.search(document):
        document = fold(_text_of_html(document))
    elif "&" in document:
        document = _ENTITY.sub(lambda entity: _character_of(entity[0]), document)
    document = _ODD_SPACE.sub(" ", document.replace("\r\n", "\n").replace("\r", "\n"))
    return unicodedata.normalize("NFC", document)


@lru_cache(4096)
def _character_of(entity: str) -> str:
    return fold(html.unescape(entity)) if entity[1] == "#" or entity[1:] in html5 else entity


def _text_of_html(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    markup = _BLOCK_TAG.sub("\n", _LITERAL_BRACKET.sub("&lt;", markup))
    texts = []
    for run in _RUN_OF_TAGS.findall(markup):
        page = LexborHTMLParser(f"<body>{run}")
        page.strip_tags(["script", "style", "iframe", "xml"])
        texts.append(page.text())
    return _BLANK_LINES.sub("\n\n", "".join(texts))
