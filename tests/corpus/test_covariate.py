from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import Covariate
from sociolect.corpus.covariate import document_values, split_by
from sociolect.io import read_corpus

ESSAYS = pl.DataFrame(
    {
        "author": ["a", "a", "b", "b", "c", "d", "d"],
        "text": ["x" * 30, "y" * 10, "one", "two", "three", "four", ""],
        "prompt": ["Trip", "hero", "trip", None, "NA", None, "hero"],
        "year": [2000, 2004, 2001, 2001, None, 2002, None],
        "age": [20, 24, 30, 30, 40, 50, 50],
        "gender": ["f", "f", "m", "m", "f", None, None],
    }
)


@pytest.fixture(scope="module")
def essays():
    return read_corpus(ESSAYS, targets="gender")


def test_each_document_has_its_value_or_its_authors_only_one(essays):
    values = document_values(essays, "Prompt").to_list()
    assert values == ["Trip", "hero", "trip", "trip", "NA", "hero"]
    assert document_values(essays, "gender").to_list()[1:3] == ["female", "male"]


def test_classes_become_shares_of_the_text_and_numbers_their_mean(essays):
    prompt = Covariate.of(essays, "prompt")
    assert prompt.varies and prompt.entries.classes == ("hero", "trip")
    np.testing.assert_equal(prompt.columns(), [[0.25, 0.75], [0, 1], [np.nan] * 2, [1, 0]])
    np.testing.assert_equal(Covariate.of(essays, "year").columns().T, [[2001, 2001, np.nan, 2002]])
    assert Covariate.of(essays, "year:class").columns().shape == (4, 4)
    assert Covariate.of(essays, "age").columns()[0] == 21


def test_a_constant_column_is_as_a_target(essays):
    for request in "gender", "Gender:class":
        gender = Covariate.of(essays, request)
        assert not gender.varies
        np.testing.assert_equal(gender.columns(), essays.target("gender").columns())
    assert Covariate.of(essays, "lang").columns().shape == (4, 1)
    assert Covariate.of(essays, "genre").columns().tolist() == [[1]] * 4


def test_rates_count_rows():
    corpus = read_corpus(ESSAYS.drop("text"), targets="gender", rates=True, keep="prompt")
    assert Covariate.of(corpus, "prompt").columns()[0].tolist() == [0.5, 0.5]
    with pytest.raises(SociolectError, match="prompt varies within authors, whose rates"):
        split_by(corpus, "prompt")


def _dated(dates):
    table = pl.DataFrame({"author": ["a", "b", "c"], "text": "some text", "when": dates})
    return Covariate.of(read_corpus(table), "when").columns().ravel()


@pytest.mark.parametrize(
    "dates",
    [
        [date(2020, 7, 2), date(2021, 1, 13), None],
        [datetime(2020, 7, 2, 9), datetime(2021, 1, 13, 23, 5), None],
        ["2020-07-02T10:00:00Z", "2021-01-13", "n/a"],
        ["2/7/2020", "13/1/2021 10:00", ""],
        ["7/2/2020", "1/13/2021", None],
        ["02.07.2020", "13.01.2021", None],
        ["02,July,2020", "13,January,2021", None],
    ],
)
def test_dates_are_years(dates):
    np.testing.assert_allclose(_dated(dates), [2020.5, 2021.035, np.nan], atol=0.003)


def test_months_are_dates_but_decimals_are_not_and_a_doubt_is_refused():
    assert _dated(["2020-01", "2020-07", "2021-01"]) == pytest.approx(
        [2020, 2020.5, 2021], abs=0.01
    )
    assert _dated(["2020.01", "2020.07", "2020.11"]).tolist() == [2020.01, 2020.07, 2020.11]
    with pytest.raises(SociolectError, match="1/2/2020 the day or the month may come first"):
        _dated(["1/2/2020", "3/4/2020", "5/5/2020"])
