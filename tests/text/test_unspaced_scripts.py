import polars as pl
import pytest

import sociolect
from sociolect.text.lexicons.weighted import lexicon_tokens
from sociolect.text.privacy import without_addresses

# Two words each in Chinese, hiragana, katakana, Thai, Lao, Khmer and Burmese.
WORDS = ["北方 南海", "きた なみ", "キタ ナミ", "นก ลม", "ນກ ລມ", "កខ គង", "ကခ ဂင"]


@pytest.mark.parametrize("words", WORDS)
def test_every_reader_knows_that_the_script_has_no_spaces(words):
    first, second = words.split()
    assert lexicon_tokens([first])["token"].to_list() == list(first)
    assert without_addresses([f"@ann{first}"], "L", "M") == [f"M{first}"]
    labels = [first, second] * 20
    texts = [f"{number} {label[1]}{label}{label[1]}" for number, label in enumerate(labels)]
    table = pl.DataFrame({"author": range(40), "text": texts, "home": labels})
    assert "label-in-text" in {one.code for one in sociolect.check(table, targets="home").findings}
