"""Results in a terminal, in a notebook and as figures."""

import re

import matplotlib
import polars as pl
import pytest
from rich.cells import cell_len
from selectolax.lexbor import LexborHTMLParser

import sociolect
from sociolect._base.wording import figure
from sociolect.corpus.made_up import made_up_posts
from sociolect.report.contents.frames import of_tables
from sociolect.report.formatting import with_interval
from sociolect.report.terminal import as_text

MARKUP = "<img src=x> [bold] $\\frac$ \x1b[2J"
LONG = "Q17_where_did_you_grow_up_for_most_of_your_life"
NUMBER = pl.col("author").str.slice(-3).cast(int)
POSTS = made_up_posts(80, seed=0).with_columns(pl.col("variety").replace({"south": MARKUP}))


@pytest.fixture(scope="module")
def results():
    copies = POSTS.filter(NUMBER % 8 == 0).with_columns(author="copy-" + pl.col("author"))
    posts = pl.concat([POSTS, copies]).with_columns(
        pl.col("gender").alias(LONG),
        lang=pl.when(NUMBER > 40).then(pl.lit("nl")).otherwise("lang"),
        income=pl.col("open") * 90_000 + 50_000,
    )
    options = {"targets": [LONG, "income"], "slices": "variety", "settings": {"c": [0.1, 1]}}
    model = sociolect.Profiler().fit(
        POSTS.with_columns(pl.col("open").alias(MARKUP)), targets=["variety", MARKUP]
    )
    author = pl.DataFrame({"author": MARKUP, "text": [f"{MARKUP} lorry", *POSTS["text"][:3]]})
    return {
        "evaluation": sociolect.evaluate(posts, ["stack", "ngram"], 2, **options),
        "audit": sociolect.check(posts),
        "profiler": model,
        "model": sociolect.explain(model),
        "author": sociolect.explain(model, author),
    }


@pytest.mark.parametrize("width", [60, 80, 120])
def test_results_fit_the_terminal_and_no_figure_is_cut(results, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = {name: repr(result.details()) for name, result in results.items()}
    for text in shown.values():
        assert max(map(cell_len, text.splitlines())) <= max(width, 80)
        assert "\x1b" not in text
    for row in results["evaluation"].table().iter_rows(named=True):
        score = re.escape(with_interval(row["value"], row["low"], row["high"]))
        baseline = re.escape(figure(row["baseline"])) if width >= 80 else ""
        assert re.search(f"{row['method']} +{score} *{baseline}", shown["evaluation"])
        assert (
            with_interval(row["plain"], row["plain_low"], row["plain_high"]) in shown["evaluation"]
        )


def test_an_evaluation_shows_its_scores_first_and_what_was_asked_for(results, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    result = results["evaluation"]
    brief, details = repr(result), repr(result.details())
    assert re.match(r"stack, ngram on .*\n.*\n─+\nen +Q17\w+ +accuracy +stack", brief)
    for asked in "Method minus other", "Subgroups", "c=0.1", *result.notes:
        assert " ".join(asked.split()) in " ".join(brief.split())
    for more in "AUC", "MAE", "R²", "recall (male)", "Cllr", "By length", "against coverage":
        assert more in details
        assert more not in brief
    chosen = result.chosen_settings().filter(language="en")
    assert (chosen["chosen"].sum(), chosen["folds"].to_list()) == (2, [2, 2])


@pytest.mark.parametrize("name", ["evaluation", "audit", "profiler", "model", "author"])
def test_a_notebook_shows_what_a_terminal_does_and_users_text_stays_text(
    results, monkeypatch, name
):
    monkeypatch.setenv("COLUMNS", "300")
    page = LexborHTMLParser(results[name]._repr_html_())
    assert page.css("table") and not page.css("img")
    assert MARKUP[:20].lower() in page.text().lower()
    words = repr(results[name]).replace("─", "").split()
    assert page.text(separator=" ").split() == words


def test_an_untrained_profiler_says_so():
    model = sociolect.Profiler("ngram", seed=2)
    assert repr(model) == "Profiler(method='ngram', seed=2), not trained"
    assert "not trained" in model._repr_html_()


def test_one_text_is_shown_with_the_error_rates_of_its_length(results, tmp_path):
    found = results["author"]
    whole = results["profiler"].scores.filter(measure="accuracy").row(0, named=True)
    sociolect.write_report(found, tmp_path / "page.html")
    page, drawn = (tmp_path / "page.html").read_text(), found.plot().axes[0].get_title("right")
    for shown in repr(found), found._repr_html_(), page, drawn:
        assert with_interval(whole["value"], whole["low"], whole["high"]) not in shown
        for row in found.scores[:2]:
            assert with_interval(row["value"], row["low"], row["high"]) in shown
    variety = found.answers[0]
    assert f"{variety.log10_lr_against[variety.runner_up]:.2f} against" in " ".join(
        repr(found).split()
    )
    assert not found.answers[1].beats_baseline
    assert "not shown to beat the baseline at this length" in page


def test_figures_show_the_results_and_leave_matplotlib_alone(results):
    before = dict(matplotlib.rcParams.copy())
    result = results["evaluation"]
    figures = [result.plot("income"), results["model"].plot(), results["author"].plot()]
    assert all(one.canvas.manager is None for one in figures)
    assert figures[2]._repr_png_()[0].startswith(b"\x89PNG")
    assert dict(matplotlib.rcParams.copy()) == before
    rows = result.table().filter(language="en", measure="RMSE")
    *points, baseline = (line.get_ydata()[0] for line in figures[0].axes[0].lines)
    assert (points[1::2], baseline) == (rows["value"].to_list(), rows["baseline"][0])
    assert len(figures[0].axes) == 8
    features = next(iter(results["model"].targets[0].features.values()))
    assert [bar.get_width() for bar in figures[1].axes[0].patches] == [f.strength for f in features]
    amounts = [one.amount for one in results["author"].answers[0].passages]
    assert [bar.get_width() for bar in figures[2].axes[0].patches] == amounts
    with pytest.raises(sociolect.SociolectError, match="No scores for age"):
        result.plot("age")


def test_left_out_values_are_drawn_and_counted_as_they_are_pooled():
    posts = POSTS.with_columns(prompt=pl.int_range(pl.len()) % 2 + NUMBER % 4)
    posts = posts.filter(pl.col("prompt").is_in([0, 1, 3]), NUMBER % 4 != 1)
    result = sociolect.evaluate(posts, targets="gender", by="prompt")
    pooled = result.pooled().table().filter(measure="accuracy").row(0, named=True)
    (row,) = result.plot().subfigs
    assert row.axes[0].lines[0].get_ydata()[0] == pooled["value"]
    assert pooled["texts"] > pooled["authors"]
    assert re.search(r"against coverage\n.* texts\n", repr(result.details()))


def test_a_study_keeps_users_text_as_text_and_calls_a_mean_a_mean():
    corpus = POSTS.select("author", "text", side=pl.col("variety"))
    labels = POSTS.select("author", "open", pl.col("gender").alias("$x^$")).unique()
    mean = sociolect.shares(corpus, by="side", labels=labels, targets="open")
    assert "mean (95% interval)" in str(mean) and "share" not in str(mean)
    fitted = sociolect.regress(corpus, "`$x^$` ~ C(side, Treatment('north'))", labels=labels)
    for result in mean, fitted, sociolect.sample(corpus, 9, by="side"):
        page = LexborHTMLParser(result._repr_html_())
        assert MARKUP[:20] in page.text() and not page.css("img")
        assert "\x1b" not in str(result)
    for result in mean, fitted:
        result.plot().draw_without_rendering()  # As mathematics, the labels would not parse.


def test_a_share_that_cannot_be_told_says_so(results):
    foreign = pl.DataFrame({"author": range(20), "text": "Это совсем другой язык. " * 40})
    assert re.search(r"north +cannot tell", str(sociolect.shares(results["profiler"], foreign)))


def test_a_figure_without_an_interval_says_so():
    assert with_interval(0.5, None, None) == "0.500 (no interval)"
    assert with_interval(None, None, None) == ""


def test_predictions_on_a_terminal_have_each_answer_with_its_uncertainty(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    table = pl.DataFrame(
        {"author": [1234, 5], "age": ["old", None], "age.old": [0.9999, 0.6], "age.young": 0.4}
        | {"age.old.log10_lr": 1.25, "age.years": 41.237, "age.years.low": 30.0}
        | {"age.years.high": 150.0}
    )
    rows = [re.split(" {2,}", line) for line in as_text(of_tables([table])).splitlines()]
    assert rows[0] == ["author", "age (p)", "age.old.log10_lr", "age.years (90% interval)"]
    assert rows[2] == ["1234", "old (>0.999)", "1.250", "41.24 (30.00 to 150.0)"]
    assert rows[3] == ["5", "1.250", "41.24 (30.00 to 150.0)"]
    assert "200 of 300 rows" in as_text(of_tables([table] * 150))
    wide = pl.DataFrame({"author": range(50)} | {f"rate {n}": 0.5 for n in range(99)})
    assert "20 of 50 rows" in as_text(of_tables([wide]))


def test_the_command_gives_details_when_asked(tmp_path, run):
    POSTS.write_csv(tmp_path / "posts.csv")
    command = "train", tmp_path / "posts.csv", "-o", tmp_path / "model"
    shown = run(*command).out, run(*command, "--details").out
    assert shown[0].rstrip().endswith("--details")
    assert ["recall (male)" in one for one in shown] == [False, True]
