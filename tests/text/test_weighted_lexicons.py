import polars as pl
import pytest

import sociolect
from sociolect import SociolectError
from sociolect.corpus.made_up import made_up_posts

LEXICON = 'term,weight\n_intercept,1.5\nyes,10\n"*",100\ncat*,1000\n'


def scored(folder, content, texts, encoding="utf-8"):
    (folder / "mood.csv").write_bytes(content.encode(encoding))
    return sociolect.category_rates(texts, folder / "mood.csv")


def test_a_score_is_the_intercept_plus_weights_times_shares_and_terms_are_literal(tmp_path):
    table = scored(tmp_path, LEXICON, ["Yes, yes *", "cats cat", "cat*", "cat", "* no", None])
    assert table["tokens"].to_list() == [4, 2, 2, 1, 2, 0]
    assert table["mood"].to_list() == [1.5 + 20 / 4 + 100 / 4, 1.5, 551.5, 1.5, 51.5, None]


@pytest.mark.parametrize(
    ("text", "term", "tokens"),
    [
        ("I’m here", "i'm", 2),
        ("a T-shirt", "t-shirt", 2),
        ("at 12:30.", "12:30", 3),
        ("well… ok", "...", 3),
        ("well . . . ok", ". . .", 3),
        ("fun:D", ":d", 2),
        ("you <3", "<3", 2),
        ("so ^_^", "^_^", 2),
        ("see http://www.youtube.com/watch?v=1", "http://www.youtube.com", 2),
        ("@yahoo #tag", "@yahoo", 2),
        ("Happy  birthday!", "happy birthday", 3),
        ("猫が好きです", "好き", 6),
        ("NA null", "na", 2),
    ],
)
def test_terms_are_found_as_published_lexicons_spell_them(text, term, tokens, tmp_path):
    table = scored(tmp_path, f"term,weight\n{term},6\n", [text, "happy", "birthday"])
    assert table["mood"].to_list() == pytest.approx([6 / tokens, 0, 0])


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (LEXICON.replace("\n", "\r\n") + ",\r\n", "utf-8-sig"),
        (LEXICON.replace(",", ";").replace(".", ","), "cp1252"),
        (LEXICON.replace(",", "\t"), "utf-16"),
        ('"","Weight","Term"\n"1",1.5,"_intercept"\n"2",3,"YES"\n"3",10,"yes"\n', "ascii"),
        ("sep=,\nMood words, 2020\n\n" + LEXICON.replace(",", ", "), "utf-8"),
        (LEXICON.replace("\n", "\r").replace("1.5", "１.５") + "never,−1\r", "utf-8"),
    ],
)
def test_a_file_from_a_spreadsheet_or_r_gives_the_same(content, encoding, tmp_path):
    assert scored(tmp_path, content, ["yes no"], encoding)["mood"].to_list() == [6.5]


def test_each_category_gets_a_column(tmp_path):
    content = "term,category,weight\n_intercept,age,20\nyes,age,4\nyes,author,-2\n"
    assert scored(tmp_path, content, ["yes no"]).select("age", "author_2").row(0) == (22, -1)


def test_terms_and_categories_have_one_spelling(tmp_path):
    content = "term,category,weight\n_intercept,Âge,20\ncafe\u0301,a\u0302ge ,4\n"
    assert scored(tmp_path, content, ["café au"]).row(0, named=True)["Âge"] == 22
    with pytest.raises(SociolectError, match="row 4 has no category"):
        scored(tmp_path, content + "au,,1\n", ["au"])


def test_a_comma_that_may_mark_thousands_is_refused(tmp_path):
    with pytest.raises(SociolectError, match="1,234 the comma may mark thousands"):
        scored(tmp_path, "term;weight\nyes;1,234\nno;900\n", ["yes"])


def test_a_model_holds_a_lexicon_of_topics_in_the_size_of_its_file(tmp_path):
    rows = "".join(f"word{n},topic{n % 100},1\n" for n in range(10_000))
    (tmp_path / "topics.csv").write_text(f"term,category,weight\nkayak,topic0,1\n{rows}")
    posts = made_up_posts(8, 0)
    sociolect.train(posts, tmp_path / "model", use=tmp_path / "topics.csv", targets="gender")
    assert (tmp_path / "model").stat().st_size < 1_000_000  # A full table takes 8 MB.


@pytest.mark.parametrize("row", ["no,high", "no,nan", "no", "a,b,1", '"no,1', "yes,11"])
def test_a_bad_row_is_named(row, tmp_path):
    with pytest.raises(SociolectError, match=r"mood\.csv, row 6"):
        scored(tmp_path, LEXICON + row, ["yes"])


def test_a_lexicon_is_no_dictionary_for_a_method(tmp_path):
    (tmp_path / "mood.csv").write_text(LEXICON)
    with pytest.raises(SociolectError, match=r"weighted lexicon.*use="):
        sociolect.train(made_up_posts(8, 0), method="liwc", dictionary=tmp_path / "mood.csv")


def test_the_published_lexicon_of_age_works_as_it_comes(data):
    survey = sociolect.read_corpus(data / "studies/worry.csv", targets="age:number")
    scores = sociolect.category_rates(survey, data / "studies/lexicon-age.csv")["lexicon-age"]
    ages = pl.Series(survey.targets["age"].labels())
    assert pl.select(pl.corr(scores, ages)).item() > 0.3
    assert scores.mean() == pytest.approx(ages.mean(), abs=3)
