import gzip

import numpy as np
import pytest

from sociolect._base.errors import SociolectError

pytest.importorskip("torch")

from sociolect.methods.cnn.vectors import read_vectors

ROWS = "the 0.5 -1 \ncafé 1e-2 2 \nThe 3 4 \n"


def read(tmp_path, content, words=("the", "The", "Café", "absent"), name="words.vec"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(tmp_path / name, words)


@pytest.mark.parametrize(
    "content",
    [
        "3 2\n" + ROWS,
        ROWS,
        "\ufeff3 2\r\n" + ROWS.replace("\n", "\r\n"),
        "\n3 2\n\n" + ROWS.replace(" ", "\t").strip(),
        ROWS.replace("é", "e\u0301") + "the 9 9\n",
    ],
)
def test_words_get_their_own_vector_or_that_of_their_lower_case(tmp_path, content):
    values, found = read(tmp_path, content)
    np.testing.assert_allclose(values[:3], [[0.5, -1], [3, 4], [0.01, 2]])
    assert found.tolist() == [True, True, True, False]


def test_gzip(tmp_path):
    packed = gzip.compress(ROWS.encode())
    assert read(tmp_path, packed, name="words.vec.gz").values[1].tolist() == [3, 4]
    with pytest.raises(SociolectError, match="Cannot read"):
        read(tmp_path, packed[:-12], name="words.vec.gz")


@pytest.mark.parametrize("seed", range(10))
def test_any_words_come_back_as_written(tmp_path, seed):
    rng = np.random.default_rng(seed)
    letters = list('a1.-"#ش猫😀\xa0\x85\u2028\x0c')
    words = sorted({"".join(rng.choice(letters, rng.integers(1, 4))) for _ in range(40)})
    values = rng.normal(size=(len(words), rng.integers(1, 5))).astype(np.float32)
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(words, values, strict=True))
    content = "\n".join([f"{len(words)} {values.shape[1]}", *rows])
    np.testing.assert_array_equal(read(tmp_path, content, words).values, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no vectors"),
        ("9 2\n" + ROWS, "announces 9 words but holds 3"),
        ("3 5\n" + ROWS, "line 2: expected 5 numbers .* found 2"),
        (ROWS + "absent 1\n", "line 4: expected 2 numbers"),
        ("the 0,5 1,5\n", "line 1: '0,5 1,5' is not a row of numbers"),
        ("the,0.5,1\n", "line 1: expected some numbers"),
        ("the nan 1\n", "line 1: a number is NaN"),
        ("chien 1 2\n", "none of the words"),
        (b"1 2\nthe \x00\x00\x80\xbf\x00\x00\x80\xbf", "not UTF-8.*not .bin"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(SociolectError, match=f"words.vec.*{message}"):
        read(tmp_path, content)


def test_a_word_cut_inside_a_character_costs_only_itself(tmp_path, caplog):
    (tmp_path / "words.vec").write_bytes(b"2 2\n\xe7\x8c 1 2\nthe 3 4\n")
    assert read_vectors(tmp_path / "words.vec", ["the"]).values.tolist() == [[3, 4]]
    assert "1 word with a broken character" in caplog.text


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SociolectError, match=r"absent\.vec: No such file"):
        read_vectors(tmp_path / "absent.vec", ["the"])
