import polars as pl
import pytest
from made_up_authors import TRAITS

import sociolect
from sociolect.corpus.made_up import made_up_posts


def truth_file(folder, *rows):
    path = folder / "truth.txt"
    path.write_text("".join(f"a{n}:::{row.replace(' ', ':::')}\n" for n, row in enumerate(rows)))
    return path


def answer_folder(folder, *answers):
    (folder := folder / "answers").mkdir()
    for number, answer in enumerate(answers):
        attributes = " ".join(f'{name}="{value}"' for name, value in answer.items())
        (folder / f"a{number}.xml").write_text(f'<author id="a{number}" {attributes}/>')
    return folder


def overall(table):
    return dict(table.filter(target="overall")["measure", "value"].rows())


# The first target is right for 3 of 4 authors, the second for 2, and both for 1.
@pytest.mark.parametrize(
    ("names", "true", "wrong", "rankings"),
    [
        ("gender age_group", "male 20s", "female 30s", {"ranking": 0.25}),
        (
            "gender age_group",
            "MALE 65-xx",
            "female 18-24",
            {"ranking": 0.25, "ranking 2016": 0.5},
        ),
        ("gender variety", "male canada", "female ireland", {"ranking": 0.5}),
        ("type gender", "human male", "bot bot", {"ranking": 0.625}),
    ],
    ids=["2013", "2014 and 2016", "2017", "2019"],
)
def test_each_edition_has_its_own_ranking(tmp_path, names, true, wrong, rankings):
    (first, second), choices = names.split(), [true.split(), wrong.split()]
    said = [
        {first: choices[one][0], second: choices[other][1]}
        for one, other in [(0, 0), (0, 1), (0, 1), (1, 0)]
    ]
    table = sociolect.score(answer_folder(tmp_path, *said), truth_file(tmp_path, *[true] * 4))
    assert overall(table) == pytest.approx(rankings)


def test_2016_averages_each_measure_over_the_languages_that_have_it():
    truth = pl.DataFrame(
        {
            "author": [*"abcd"],
            "text": "words",
            "lang": ["en", "en", "nl", "nl"],
            "gender": [*"MFMF"],
            "age": ["18-24", "25-34", "xx", "xx"],
        }
    )
    said = pl.DataFrame({"author": [*"abcd"], "gender": [*"MFMM"], "age": "18-24"})
    table = sociolect.score(said, truth).filter(language="all")
    assert overall(table)["ranking 2016"] == pytest.approx((0.75 + 0.5 + 0.5) / 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("age", ["25-34", "XX-XX", None])
@pytest.mark.parametrize("as_table", [False, True])
def test_2015_without_ages_ignores_the_answers_for_age(tmp_path, caplog, age, as_table):
    truth = truth_file(tmp_path, "M XX-XX" + " 0.1" * 5, "F XX-XX" + " 0.5" * 5)
    said = {"gender": "male"} | dict.fromkeys(TRAITS, 0.3)
    if as_table:
        answers = pl.DataFrame({"author": ["a0", "a1"], "age": age, **said})
    else:
        answers = answer_folder(tmp_path, *[said | ({"age_group": age} if age else {})] * 2)
    assert overall(sociolect.score(answers, truth)) == pytest.approx({"global": (0.8 + 0.5) / 2})
    assert not caplog.text


def test_a_missing_2015_answer_is_wrong_but_adds_no_error(tmp_path, caplog):
    truth = truth_file(tmp_path, *(f"M 18-24{f' {n / 10}' * 5}" for n in range(4)))
    said = {"gender": "male", "age_group": "18-24"} | dict.fromkeys(TRAITS, 0.4)
    table = sociolect.score(answer_folder(tmp_path, said), truth)
    assert overall(table) == pytest.approx({"global": (1 - (0.4**2 / 4) ** 0.5 + 0.25) / 2})
    assert "No open for 3 authors: counted as no error, as in PAN 2015" in caplog.text


def test_another_missing_number_is_as_wrong_as_can_be():
    truth = pl.DataFrame({"author": [*"abc"], "text": "words", "open": [0.0, 0.1, 0.4]})
    table = sociolect.score(truth["author", "open"].tail(2), truth)
    assert table["value"].to_list() == pytest.approx([(0.4**2 / 3) ** 0.5])


def test_an_author_without_a_file_counts_in_the_language_of_the_others(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    truth_file(corpus, *["male"] * 4)
    for number in range(3):
        text = '<author lang="en"><documents><document>words</document></documents></author>'
        (corpus / f"a{number}.xml").write_text(text)
    table = sociolect.score(answer_folder(tmp_path, *[{"gender_txt": "male"}] * 3), corpus)
    assert table["language", "value", "authors"].rows() == [("en", 0.75, 4)]


def test_an_initial_in_an_answer_file_is_wrong(tmp_path, caplog):
    answers = answer_folder(tmp_path, {"gender": "M"}, {"gender": "Male"})
    assert sociolect.score(answers, truth_file(tmp_path, "M", "M"))["value"].to_list() == [0.5]
    assert "not the M or F of 1 answer" in caplog.text


def test_tweets_with_the_bands_of_2014_are_ranked_as_in_2016():
    truth = pl.DataFrame(
        {"author": [*"ab"], "gender": ["female", "male"], "age": ["18-24", "65-xx"]}
    )
    table = sociolect.score(
        truth.with_columns(age=pl.lit("18-24")), truth.with_columns(genre=pl.lit("twitter"))
    )
    assert overall(table) == pytest.approx({"ranking": 2 / 3, "ranking 2014": 0.5})


def test_score_gives_pan_2015s_global_measure_and_counts_no_answer_as_wrong():
    truth = pl.DataFrame(
        {
            "author": [*"abcdef"],
            "text": "words",
            "lang": ["en"] * 4 + ["nl"] * 2,
            "gender": [*"MFMFMF"],
            "age": ["18-24", "18-24", "25-34", "25-34", "XX-XX", "XX-XX"],
        }
        | {trait: [0.1, 0.2, 0.3, 0.4, 0.1, 0.2] for trait in TRAITS}
    )
    said = truth.drop("text", "lang").with_columns(
        pl.col(TRAITS) + 0.1,
        gender=pl.Series(["MALE", "female", "female", None, "male", "male"]),
        age=pl.Series(["18-24", "25-34", "25-34", "25-34", None, None]),
    )
    table = sociolect.score(said, truth)
    values = {
        (language, target): value
        for language, target, value in table["language", "target", "value"].rows()
    }
    assert values["en", "gender"] == 0.5
    assert values["en", "joint"] == 0.25
    assert values["en", "overall"] == pytest.approx((0.9 + 0.25) / 2)
    assert values["nl", "overall"] == pytest.approx((0.9 + 0.5) / 2)
    assert values["all", "overall"] == pytest.approx((0.575 + 0.7) / 2)


def test_score_takes_number_codes_as_classes_if_they_were_predicted_so(caplog):
    party = pl.col("author").str.slice(-3).cast(int) % 3
    codes = made_up_posts(150, seed=0).select("author", "text", party=party)
    model = sociolect.Profiler().fit(codes, targets="party:class")
    table = sociolect.score(
        model.predict(first := codes.unique("author"), min_confidence=0.6), first
    )
    assert table["target", "measure"].rows() == [("party", "accuracy")]
    assert "counted as wrong" in caplog.text
