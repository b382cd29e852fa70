"""The explain command, and the HTML pages as a parser and as Chromium see them."""

import hashlib
import json
import re

import polars as pl
import pytest
from chromium import ask, chromium
from selectolax.lexbor import LexborHTMLParser

import sociolect
from sociolect.corpus.made_up import made_up_posts

MARKUP = '<img src=x onerror="alert(1)"> $\\frac$ {{ 7 }}'
ARABIC = "RT @friend ذهبت إلى السوق صباح اليوم 😊 lorry"
NUMBER = pl.col("author").str.slice(-3).cast(int)
POSTS = made_up_posts(90, seed=0).with_columns(
    pl.col("variety").replace({"south": MARKUP, "islands": "بلاد الشام 日本"})
)
SIDEWAYS = "page.documentElement.scrollWidth > view.innerWidth"


def written(result, path):
    sociolect.write_report(result, path)
    return path


def parsed(path):
    return LexborHTMLParser(path.read_text(encoding="utf-8"))


def texts(node, selector):
    return [" ".join(one.text().split()) for one in node.css(selector)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    sociolect.Profiler().fit(POSTS).save(folder / "model")
    POSTS.write_csv(folder / "posts.csv")
    disputed = " ".join(POSTS.filter(author="made-up-001")["text"])
    (folder / "disputed.txt").write_text(disputed, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def evaluation():
    # Twelve authors again under other ids, so that there is a plain figure and a finding.
    copies = POSTS.filter(NUMBER <= 12).with_columns(author="copy-" + pl.col("author"))
    return sociolect.evaluate(pl.concat([POSTS, copies]), ["stack", "ngram"], 2, slices="variety")


@pytest.fixture(scope="module")
def pages(folder, evaluation):
    model = sociolect.load(folder / "model")
    posts = [ARABIC, "Back to the <script> tag & my kayak", *POSTS["text"][:4]]
    author = pl.DataFrame({"author": f"</title>{MARKUP}", "text": posts})
    wide = made_up_posts(240, seed=1).with_columns(
        region="a region with a long name, number " + (NUMBER % 30).cast(str),
        income=pl.col("open") * 90_000 + 50_000,
        genre=pl.when(NUMBER // 30 % 2 == 0).then(pl.lit("مقالات")).otherwise(pl.lit(MARKUP)),
        lang=pl.when(NUMBER > 120).then(pl.lit("nl")).otherwise("lang"),
    )
    wide = sociolect.read_corpus(wide, targets=["region", "income"])
    results = {
        "evaluation": evaluation,
        "wide": sociolect.evaluate(wide, by="genre", settings={"penalty": [0.5, 1]}),
        "model": sociolect.explain(model),
        "author": sociolect.explain(model, author, top=10),
    }
    return {name: written(result, folder / f"{name}.html") for name, result in results.items()}


@pytest.fixture
def run(run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COLUMNS", "100")
    return lambda line, code=0: run(*line.split(), code=code)


@pytest.mark.parametrize("name", ["evaluation", "wide", "model", "author"])
def test_a_page_is_self_contained_and_users_text_stays_text(pages, name):
    page, source = parsed(pages[name]), pages[name].read_text(encoding="utf-8")
    policy = page.css_first("meta[http-equiv=Content-Security-Policy]").attributes["content"]
    assert policy.startswith("default-src 'none'")
    assert not page.css("script, img, link, iframe, object, [src], [onerror]")
    assert not re.search(r"https?://|@import|url\((?!#)", source)
    assert MARKUP.lower() in page.body.text().lower()
    assert "no ground for a decision about a person" in texts(page, ".caution")[0]
    ids = [one.id for one in page.css("[id]")]
    assert len(set(ids)) == len(ids)
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', source)) <= set(ids)


def test_the_page_of_an_evaluation_has_its_figures(pages, evaluation):
    page = parsed(pages["evaluation"])
    rows = texts(page, "#scores tbody tr")
    headline = evaluation.table().filter(pl.col("measure").str.contains("accuracy|RMSE"))
    assert len(rows) == headline.height
    for one in headline.iter_rows(named=True):
        wanted = "{method} {value:.3f} {low:.3f} to {high:.3f} .*{plain:.3f} .* {baseline:.3f}"
        assert any(re.search(wanted.format(**one), row) for row in rows)
    assert evaluation.links[0] in texts(page, ".caution li")
    assert len(page.css("#differences tbody tr")) == evaluation.differences().height
    assert len(page.css("#subgroups tbody tr")) == evaluation.slices().height
    counts = evaluation.confusion().filter(target="gender", method="stack")["authors"]
    assert list(map(int, texts(page.css_first(".confusion"), "tbody td"))) == counts.to_list()
    charts = ["Reliability", "Accuracy against coverage", "By length of text"]
    assert texts(page, "figcaption b")[:3] == charts
    assert "fitted on the whole corpus" in texts(page, "#features .lead")[0]
    assert "lorry" in texts(page, "#features li")
    assert "shared-text" in texts(page, "#audit code")
    assert evaluation.corpus.fingerprint() in texts(page, "#repeat code")


def test_the_page_of_left_out_values_pools_them(pages):
    page = parsed(pages["wide"])
    assert len(page.css("#scores tbody tr")) == 2 * 2  # languages and targets
    assert len(page.css("#values tbody tr")) == 2 * 2 * 2
    gaps = [re.findall(r"([\d,.+-]+) \S+ to ", row) for row in texts(page, "#gaps tbody tr")]
    assert len(gaps) == 2 * 3
    for figures in gaps:
        left_out, matched, difference = (float(one.replace(",", "")) for one in figures)
        assert difference == pytest.approx(left_out - matched, abs=max(0.002, matched / 1000))


def test_a_better_method_is_named_only_where_the_interval_shows_it(pages, evaluation):
    named = texts(parsed(pages["evaluation"]), "#differences tbody td:last-child")
    for name, row in zip(named, evaluation.differences().iter_rows(named=True), strict=True):
        lower, higher = ("stack", "ngram") if row["value"] < 0 else ("ngram", "stack")
        better = lower if row["measure"] == "RMSE" else higher
        assert name == ("cannot tell" if row["low"] <= 0 <= row["high"] else better)


def test_the_same_result_gives_the_same_page(pages, evaluation, tmp_path):
    again = written(evaluation, tmp_path / "again.html")
    assert again.read_bytes() == pages["evaluation"].read_bytes()


@pytest.mark.parametrize("name", ["evaluation", "wide"])
def test_in_chromium_the_charts_are_drawn_and_nothing_is_cut_off(pages, name):
    seen = ask(
        pages[name],
        sideways=SIDEWAYS,
        requests="view.performance.getEntriesByType('resource').length",
        widths="all('figure svg').map(chart => chart.getBoundingClientRect().width)",
        cut="""all('figure text').filter(text => {
            const a = text.getBoundingClientRect(), b = text.closest('svg').getBoundingClientRect();
            return a.left < b.left - 2 || a.right > b.right + 2 || a.bottom > b.bottom + 2;
        }).map(text => text.textContent)""",
    )
    assert (seen["sideways"], seen["requests"], seen["cut"]) == (False, 0, [])
    assert len(seen["widths"]) >= 9
    assert min(seen["widths"]) > 250


def test_in_chromium_arabic_runs_right_to_left_and_words_are_shaded(pages):
    seen = ask(
        pages["author"],
        width=400,
        sideways=SIDEWAYS,
        passages="all('blockquote').map(q => [q.textContent, view.getComputedStyle(q).direction])",
        shades="all('mark').map(mark => view.getComputedStyle(mark).backgroundColor)",
    )
    directions = dict(seen["passages"])
    assert directions.pop(ARABIC) == "rtl"
    assert "Back to the <script> tag & my kayak" in directions
    assert set(directions.values()) == {"ltr"}
    assert len(set(seen["shades"])) > 10
    assert not seen["sideways"]


def test_chromium_prints_a_page(pages, tmp_path):
    chromium(pages["evaluation"], f"--print-to-pdf={tmp_path / 'page.pdf'}")
    assert 3 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "page.pdf").read_bytes())) <= 8


def test_a_tiny_evaluation_of_rates_has_a_page(tmp_path):
    table = pl.DataFrame({"author": range(9), "gender": [*"ffffmmmmx"], "posemo": range(9)})
    result = sociolect.evaluate(sociolect.read_corpus(table, rates=True), "liwc", "loo")
    page = parsed(written(result, tmp_path / "page.html"))
    assert "†" in texts(page, "#scores tbody")[0]
    assert "Not shown to beat the baseline" in texts(page, ".caution")[0]


FEW = made_up_posts(36, seed=0).select("author", "text", "lang", "gender")


def last_third(column, value):
    return pl.when(NUMBER > 24).then(pl.lit(value)).otherwise(column).alias(column)


@pytest.mark.parametrize(
    ("corpus", "options", "has_features"),
    [
        pytest.param(
            FEW.with_columns(site="author").with_columns(
                last_third("lang", "nl"), last_third("site", "one")
            ),
            {"folds": 2, "group": "site"},
            True,
            id="a language with too few groups",
        ),
        pytest.param(
            FEW.with_columns(last_third("lang", "fi")),
            {"methods": "liwc", "test": made_up_posts(9, 1, "new")},
            True,
            id="an untested language that the method cannot read",
        ),
        pytest.param(
            FEW.with_columns(lang=pl.lit("fi")),
            {"methods": "liwc", "by": "gender"},
            False,
            id="a target that no split can learn",
        ),
    ],
)
def test_whatever_was_evaluated_has_a_report(corpus, options, has_features, tmp_path):
    result = sociolect.evaluate(corpus, **options, report=tmp_path / "page.html")
    page = parsed(tmp_path / "page.html")
    assert len(page.css("#scores tbody tr")) == len(result.pooled().trials)
    assert len(page.css("#values tbody tr")) == len(result.trials) * ("by" in options)
    assert bool(page.css("#features li")) == has_features
    assert texts(page, ".caution li") == result.notes == result.to_dict()["notes"] != []


def test_unfamiliar_text_gets_no_verdict(folder, tmp_path):
    author = pl.DataFrame({"author": "someone", "text": ["Это совсем другой язык. " * 40]})
    found = sociolect.explain(sociolect.load(folder / "model"), author, targets="gender")
    page = parsed(written(found, tmp_path / "page.html"))
    assert texts(page, ".verdict b") == ["cannot tell"]


def test_the_command_explains_a_model(run):
    shown = run("explain model --target variety --top 6").out
    assert re.search(r"north: .*lorry", shown)
    assert "held-out" in shown
    assert "gender" not in shown


def test_the_command_explains_a_disputed_text(run, folder):
    found = json.loads(run("explain model disputed.txt --json --report case.html").out)
    assert found["answers"][1]["answer"] == "north"
    first = found["answers"][0]["passages"][0]["text"]
    assert first == texts(parsed(folder / "case.html"), "blockquote")[0]
    digest = hashlib.sha256((folder / "model").read_bytes()).hexdigest()
    assert digest in texts(parsed(folder / "case.html"), "#repeat")[0]
    assert len(first) < found["characters"] / 3
    assert "log10 likelihood ratio" in run("explain model posts.csv --author made-up-002").out


def test_the_command_reports_an_evaluation_on_a_test_corpus(run, folder):
    made_up_posts(30, seed=5, prefix="new").write_csv(folder / "new.csv")
    run("evaluate posts.csv --test new.csv --target gender --lang en --report test.html")
    page = parsed(folder / "test.html")
    assert "Test corpus" in texts(page, "#repeat dt")
    assert "lang: en" in texts(page, "#repeat")[0]


@pytest.mark.parametrize("command", ["evaluate absent.csv", "explain absent.model"])
@pytest.mark.parametrize(
    ("path", "message"), [("nowhere/page.html", "Cannot write"), ("posts.csv", "End its name")]
)
def test_a_bad_path_is_refused_before_the_work(run, command, path, message):
    assert message in run(f"{command} --report {path}", code=2).err
