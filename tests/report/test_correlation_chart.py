"""The chart and the page of correlations. Only Matplotlib's own fonts are counted on."""

import re
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest
from chromium import ask
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager
from matplotlib.text import Annotation
from selectolax.lexbor import LexborHTMLParser

import sociolect
from sociolect.report.figures import fonts

MARKUP = '</svg><img src=x onerror="a()"> --> $\\frac$ {{ 7 }}'
SCRIPTS = ["旦那", "مش عايز", "😍", "🥰", "สวัสดี", "=)"]


def posts(classes, own_words=25):
    """Each class has words of like frequency and effect, so their labels compete for room."""
    rng = np.random.default_rng(0)
    common = [f"common{'x' * (n % 5)}{n}z" for n in range(150)]
    rows = []
    for author in range(30 * len(classes)):
        own = author % len(classes)
        words = [f"{'abc'[own]}{'word' * (n % 3)}{n}z" for n in range(own_words)]
        said = np.array([*words, *SCRIPTS * (own == 0)])
        said = [
            *said.repeat(rng.poisson(np.linspace(0.7, 2, len(said)))),
            *rng.choice(common, 200),
            "<b>",
        ]
        rows.append((f"id{author}", " , ".join(rng.permutation(said)), classes[own], own + 0.5))
    return pl.DataFrame(rows, ["author", "text", "side", "level"], orient="row")


@pytest.fixture(scope="module")
def three():
    return sociolect.correlate(posts(["بلاد الشام", MARKUP, "north"]), "side", group="none")


@pytest.fixture(scope="module")
def scripts():
    return sociolect.correlate(posts(["a", "b"], 0), "side", group="none")


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """The files of the fonts that this machine seems to have."""
    files, own = [], matplotlib.get_data_path()
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: files)
    monkeypatch.setattr(fonts, "_emoji_fonts", list)
    monkeypatch.setattr(fontManager, "ttflist", [f for f in fontManager.ttflist if own in f.fname])
    return files


def labels(axes):
    return [one for one in axes.texts if isinstance(one, Annotation) and one.xycoords == "data"]


@pytest.mark.parametrize(("target", "panels"), [("side", 1), ("level:number", 1), (None, 3)])
def test_labels_stand_by_their_dots_and_touch_nothing(target, panels, three):
    table = sociolect.correlate(posts(["a", "b"]), target, group="none") if target else three
    figure = table.plot()
    figure.set_dpi(300)  # as it is saved
    figure.draw_without_rendering()
    assert len(figure.axes) == panels
    for axes in figure.axes:
        assert (axes.get_xscale(), len(labels(axes)) >= 8) == ("log", True)
        boxes = [one.get_window_extent() for one in axes.texts]
        assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
        dots = axes.transData.transform([one.xy for one in labels(axes)])
        for label in labels(axes):
            box = label.get_window_extent()
            assert axes.bbox.count_contains(box.corners()) == 4
            assert not box.padded(1.5 * 300 / 72).count_contains(dots)
            if re.fullmatch(r"[abc](word)*\d+z", label.get_text()):
                row = table.filter(feature=label.get_text()).sort("p").row(0, named=True)
                assert row["q"] < 0.05
                assert np.abs(label.xy) == pytest.approx([1000 * row["mean"], abs(row["r"])])
                if panels == 1:
                    is_upper = label.get_text()[0] == ("a" if target == "side" else "b")
                    assert (label.xy[1] > 0) == is_upper


@pytest.mark.filterwarnings("error:Glyph")
def test_a_missing_font_is_named_and_leaves_no_box(scripts, caplog):
    figure = scripts.plot()
    figure.draw_without_rendering()
    shown = {one.get_text() for one in labels(figure.axes[0])}
    assert {"مش عايز", "😍", "[U+65E6][U+90A3]"} <= shown
    assert "Install Noto Emoji, Noto Sans CJK, Noto Sans Thai" in caplog.text


@pytest.mark.filterwarnings("error:Glyph")
def test_a_font_is_found_as_soon_as_it_is_installed(scripts, installed, tmp_path, caplog):
    builder, pen = FontBuilder(1000), TTGlyphPen(None)
    builder.setupGlyphOrder([".notdef", "any"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, "旦那🥰สวัสดี"), "any"))
    builder.setupGlyf({".notdef": pen.glyph(), "any": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (900, 0), "any": (900, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Made Up", "styleName": "Regular"})
    builder.setupOS2(sTypoAscender=800, sTypoDescender=-200)
    builder.setupPost()
    builder.save(tmp_path / "made-up.ttf")
    installed.append(str(tmp_path / "made-up.ttf"))
    figure = scripts.plot()
    figure.draw_without_rendering()
    families = {one.get_text(): one.get_fontfamily()[0] for one in labels(figure.axes[0])}
    assert (families["旦那"], families["مش عايز"]) == ("Made Up", "sans-serif")
    assert not caplog.text


@pytest.mark.filterwarnings("error:Glyph")
def test_a_models_bars_have_no_boxes_either(caplog):
    model = sociolect.Profiler("ngram").fit(posts(["a", "b"], 0), targets="side")
    figure = sociolect.explain(model).plot()
    figure.draw_without_rendering()
    assert any("[U+" in one.get_text() for one in figure.axes[0].get_yticklabels())
    assert "No installed font has" in caplog.text


def test_the_suffix_chooses_the_format(three, tmp_path, run):
    posts(["a", "b"], 3).write_csv(tmp_path / "posts.csv")
    command = ["correlate", str(tmp_path / "posts.csv"), "--target", "side", "--group", "none"]
    for name, status in ("chart.PDF", 0), ("chart.docx", 2):
        run(*command, "-o", tmp_path / "out.csv", "--report", tmp_path / name, code=status)
    pdf = (tmp_path / "chart.PDF").read_bytes()
    assert (pdf[:4], b"/Type3" in pdf) == (b"%PDF", False)
    assert ",'=)," in (tmp_path / "out.csv").read_text(encoding="utf-8")
    sociolect.write_report(three, tmp_path / "chart.svg")
    tags = {one.tag.partition("}")[2] for one in ElementTree.parse(tmp_path / "chart.svg").iter()}
    assert "path" in tags
    assert not tags & {"img", "text"}


def test_the_page_keeps_text_as_text_and_labels_apart(three, tmp_path, caplog):
    sociolect.write_report(three, path := tmp_path / "page.html")
    source = path.read_text(encoding="utf-8")
    page = LexborHTMLParser(source)
    assert not page.css("img, script, blockquote b, [src]")
    assert not re.search(r"https?:|id\d", source)
    assert f"More in side {MARKUP}".lower() in [one.text().lower() for one in page.css("h2")]
    assert {len(one.css("blockquote mark")) for one in page.css(".term")} == {3}
    assert "旦那" in [one.text() for one in page.css(".name")]
    assert "font" not in caplog.text
    boxes = "all('.narrow text').map(one => one.getBoundingClientRect().toJSON())"
    seen = ask(path, 380, boxes=boxes, wide="page.documentElement.scrollWidth > view.innerWidth")
    assert sum(box["width"] > 0 for box in seen["boxes"]) > 50
    assert not seen["wide"]
    for a, b in combinations(seen["boxes"], 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        # A browser's box is that of the line, which is taller than the letters.
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert across <= 0 or down < 0.3 * min(a["height"], b["height"])


def test_a_notebook_shows_the_findings_as_text_and_quotes_nobody(three):
    page = LexborHTMLParser(three._repr_html_())
    assert f"More in side {MARKUP}".lower() in [one.text().lower() for one in page.css("p b")]
    strongest = [one.css_first("td").text() for one in page.css("table")]
    assert strongest == [side.distinct_findings["feature"][0] for side in three.sides()]
    assert not page.css("img")
    assert "shape: (2, " in three.head(2)._repr_html_()


def test_rates_of_any_sign_are_drawn_and_have_no_sentences(tmp_path):
    values = np.random.default_rng(0).normal(-1, size=(40, 3))
    frame = pl.DataFrame(values, ["x", "one", "two"]).with_columns(author=pl.row_index())
    table = sociolect.correlate(frame, "x", rates=True, report=tmp_path / "page.html")
    assert table.plot().axes[0].get_xscale() == "linear"
    assert "Nothing has q" in (tmp_path / "page.html").read_text(encoding="utf-8")
    with pytest.raises(sociolect.SociolectError, match="no sentences"):
        table.examples()
    with pytest.raises(sociolect.SociolectError, match="correlate"):
        sociolect.write_report(table.head(), tmp_path / "part.html")
