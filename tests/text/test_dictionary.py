"""Reading dictionaries and counting with them. Every word here is invented or everyday."""

import random

import numpy as np
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.features import CategoryCounter

HEADER = "%\n1\talpha\n2\tbeta\n3\tgamma\n4\tdelta\n%\n"
PLAIN = HEADER + "zorb\t1\t2\nblick*\t1\nfoo bar\t2\nniño\t3\ncafé\t3\nseñora\t3\n"
TABLE = (
    "DicTerm,alpha,beta,gamma,delta\nzorb,X,X,,\nblick*,X,,,\nfoo bar,,X,,\n"
    "niño,,,X,\ncafé,,,X,\nseñora,,,X,\n"
)


@pytest.fixture
def count(tmp_path):
    """The non-zero counts of a text under a dictionary's own categories."""

    def count(dictionary, text):
        path = tmp_path / "mine.dic"
        path.write_bytes(dictionary.encode() if isinstance(dictionary, str) else dictionary)
        counter = CategoryCounter(path, rates=False)
        counts = counter.fit_transform([text])[0]
        pairs = list(zip(counter.get_feature_names_out(), counts, strict=True))
        return {name: value for name, value in pairs[14:] if value}

    return count


@pytest.mark.parametrize(
    "dictionary",
    [
        PLAIN,
        PLAIN.replace("\t", " "),
        PLAIN.replace("\t", "\t\t").replace("\n", "\t\n\n"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("latin-1"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("ñ", "n\u0303"),
        PLAIN.replace("2\tbeta", "\t2\tbeta (A Longer Label)"),
        PLAIN.replace("\t1", "\t001").replace("3", "730"),
        PLAIN.replace("zorb\t1", "ZORB\t1\t1\t99"),
        PLAIN + "zorb\t2\t1\n%\n",
        "My words\n" + PLAIN,
        PLAIN.removeprefix("%\n"),
        TABLE,
        TABLE.replace(",", ";").replace("X", "x"),
        TABLE.replace(",", "\t").encode("utf-16"),
        "My words,,,,\n" + TABLE.replace("\n", ",\r\n") + ",,,,\n",
    ],
)
def test_every_spelling_of_a_file_counts_alike(count, dictionary):
    counts = count(dictionary, "Zorb blickers foo bar niño CAFÉ bar")
    assert counts == {"alpha": 2, "beta": 3, "gamma": 2}


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ("cat*\t1\ncats\t2\ncata*\t3", "cat cats catalog", {"alpha": 1, "beta": 1, "gamma": 1}),
        ("a b\t1\na b c*\t2\nb\t3", "a b cat a b b", {"alpha": 2, "beta": 3, "gamma": 1}),
        ("a b\t1", f"a, b a{DOCUMENT_BREAK}b", {}),
        ("*ing\t1\nz*b\t2\nup* to\t3", "sing zb zorb upon to", {"alpha": 1, "beta": 2, "gamma": 2}),
        ("*\t1", "one , two !", {"alpha": 2}),
        (":)\t1\n:d\t1\n(:\t1\n:*\t2", "a :) :D (: :* : :(", {"alpha": 3, "beta": 1}),
        ("f\\*\\*k\t1", "f**k fork", {"alpha": 2}),
        ("don't\t1\nshe’s\t2", "don’t she's don t", {"alpha": 1, "beta": 1}),
        ("e-mail*\t1\nknown\t2", "e-mails well-known", {"alpha": 2, "beta": 1}),
        ("love\t1\n#luck\t2", "#love @love #luck luck", {"alpha": 1, "beta": 1}),
        ("top 10\t1\n42\t2", "top 10 42", {"alpha": 2, "beta": 1}),
        ("朋友\t1", "我的朋友们", {"alpha": 2}),
        ("zorb\t1\nzorb\t2", "zorb", {"beta": 1}),
        ("i\t1\nlike\t(01 4)2/3", "i like like", {"alpha": 1, "beta": 1, "gamma": 1}),
        ("i 1\nlike (1 4)2 3", "like i like i so like", {"alpha": 2, "beta": 1, "gamma": 3}),
        ("i\t1\nlike\t1\t(1)2", "like i like", {"alpha": 3, "beta": 1}),
        ("kind\t<of>1/2", "kind of kind off kind", {"alpha": 1, "beta": 2}),
        ("(we) like*\t1\nlikes\t2", "we likes awe likes liked", {"alpha": 1, "beta": 1}),
        ("(do not) like\t1\nnot\t2", "do not like not like", {"alpha": 1, "beta": 2}),
        ("may\t3\n(03) like*\t1", "may liked so like", {"alpha": 1, "gamma": 1}),
        ("may\t3\n(gamma) like*\t1", f"may like may{DOCUMENT_BREAK}like", {"alpha": 1, "gamma": 2}),
    ],
)  # fmt: skip
def test_matching(count, entries, text, expected):
    assert count(HEADER + entries, text) == expected


def test_weights_and_terms_that_look_like_missing_values(count):
    table = 'DicTerm,A,B\nnull,0.5,\nnan,X,-2\n"a,b",,"1,5"\n'
    assert count(table, "null nan nan a,b") == {"A": 2.5, "B": -1}


def test_categories_never_take_the_name_of_another_column(count):
    counts = count("%\n1 Comma\n2 author\n3 x\n4 x\n%\nzorb 1 2 3 4", "zorb")
    assert list(counts) == ["Comma_2", "author_2", "x", "x_2"]


def test_doubtful_lines_are_noted(count, caplog):
    count(HEADER + "quux\t1\t77\nquux\t2\ntop 3\t2\ntop 10\t2", "")
    assert "make the space a tab, on line 9\n" in caplog.text
    assert "77 (line 7)" in caplog.text
    assert "last categories, on line 8" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (random.Random(0).randbytes(3000), "line 1: .*encrypted.*rates=True"),
        ("U2FsdGVkX1" * 50, "line 1: .*encrypted"),
        ("", "line 1: .*no '%' line"),
        ("%\n1\talpha\nzorb\t1\n", "line 3: 'zorb.*is not a category's number and name"),
        ("%\n1\talpha\n1\tbeta\n%\nzorb\t1", "line 3: two categories have the number 1"),
        (HEADER + "zorb\t1\nblick\tone\n", "line 8: 'one' is not a category's number"),
        (HEADER + "zorb\n", "line 7: 'zorb' has no category"),
        (HEADER, "no term"),
        ("DicTerm,A\nzorb,X\nblick,inf\n", "line 3: 'inf' is not X or a weight"),
        ("DicTerm,A\na,b,X\n", "line 2: .*double quotes"),
        ('DicTerm,A\n"zorb,X\nblick,X\n', "line 2: .*quotes"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(count, content, message):
    with pytest.raises(SociolectError, match=f"mine.dic, .*{message}"):
        count(content, "")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(SociolectError, match="Cannot read the dictionary"):
        CategoryCounter(tmp_path / "absent.dic").fit([])


def test_any_file_gives_counts_or_our_own_error(count):
    rng = random.Random(0)
    parts = [*'%\t\t\n\n  ()<>/*\\,;"X123\x00\r²é:', "DicTerm,", "zorb", "(1)", "9" * 5000, "\n%\n"]
    outcomes = set()
    for _ in range(600):
        text = rng.choice([PLAIN, TABLE, HEADER + "(1) a*\t(1 2)3/4\t<of>1/2\n"])
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(parts) + text[at + rng.randint(0, 2) :]
        try:
            assert np.isfinite(list(count(text, f"zorb a of {text}").values())).all()
            outcomes.add("read")
        except SociolectError as error:
            assert "line" in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_wildcards_do_not_backtrack(count):
    assert count(HEADER + "*a" * 40 + "b\t1", "a" * 100_000 + " " + "a" * 40 + "b") == {"alpha": 1}


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_contentcoder(count, tmp_path, seed):
    from contentcoder.ContentCoder import ContentCoder

    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("abc", k=rng.randint(1, 4)))

    def term():
        words = [word() for _ in range(rng.choice([1, 1, 2, 3]))]
        return " ".join(words) + rng.choice(["", "*"])

    if seed % 2:
        terms = dict.fromkeys(term() for _ in range(150))
        rows = [",".join([one, "X", *rng.choices(["", "X", "0.25"], k=2)]) for one in terms]
        name, dictionary = "peer.dicx", "\n".join(["DicTerm,alpha,beta,gamma", *rows])
    else:
        rows = ["\t".join([term(), *rng.sample("1234", 2)]) for _ in range(150)]
        name, dictionary = "peer.dic", HEADER + "\n".join(rows)
    (tmp_path / name).write_text(dictionary)
    text = " ".join(word() for _ in range(2000))
    peer = ContentCoder(str(tmp_path / name))
    theirs = peer.Analyze(text, relativeFreq=False)
    assert count(dictionary, text) == {name: theirs[name] for name in peer.dict.catNames}


def test_a_text_counts_alike_whatever_stands_before_it(tmp_path):
    path = tmp_path / "own.dic"
    path.write_text("%\n1\tme\n2\tafter\n%\ni\t1\nlike\t(1)2\nlov*\t2\n")
    texts = ["i", "we like", "i like", "", "love", "love", "i lo", "ve"]
    counter = CategoryCounter(path, rates=False).fit(texts)
    assert counter.transform(texts)[:, -1].tolist() == [0, 0, 1, 0, 1, 1, 0, 0]
    np.testing.assert_array_equal(counter.transform(texts[::-1])[::-1], counter.transform(texts))
