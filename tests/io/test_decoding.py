import io
import zipfile

import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus.typography import fold
from sociolect.io import limits, read_corpus

SPANISH = "El próximo año viajaré a Perú, ¿y tú qué harás? Todavía no sé dónde dormiré."
FRENCH = "Nous étions déjà à la gare, très fatigués, où le garçon nous a apporté du thé."
GERMAN = "Für die Brücke über den Fluß müssen wir später größere Träger wählen."
POLISH = "Wczoraj poszłam z książką nad rzekę, gdzie było już późno i śpiewały ptaki."
RUSSIAN = "Вчера мы долго гуляли по старому городу и пили чай на набережной."
ENGLISH = "I don’t think it’s worth £20 – or is it?"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, page)
            for text in (SPANISH, FRENCH, GERMAN)
            for page in ("cp1252", "mac-roman", "cp850")
        ),
        *((POLISH, page) for page in ("cp1250", "cp852")),
        *((RUSSIAN, page) for page in ("cp1251", "cp866", "koi8-r")),
        (ENGLISH, "cp1252"),
        ("昨日は友達と一緒に図書館へ行って、夕方まで本を読みました。", "cp932"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_code_pages_are_read_and_named(read, caplog, text, encoding):
    assert read(f'author,text\na,"{text}"\n'.encode(encoding), unlabelled=True).texts() == [
        fold(text)
    ]
    assert read(text.encode(encoding), "letter.txt", unlabelled=True).texts() == [fold(text)]
    assert [f"read as {encoding}," in message for message in caplog.messages] == [True, True]


@pytest.mark.parametrize("name", ["posts.csv", "letter.txt"])
@pytest.mark.parametrize("text", [SPANISH, RUSSIAN, "plain"], ids=range(3))
def test_a_cut_character_is_named_and_then_replaced(read, caplog, name, text):
    content = text.replace(",", "").encode() + "🙂".encode()[:3] + b"\n"
    content = b"author,text\na," * (name == "posts.csv") + content
    with pytest.raises(SociolectError, match=r"not clear.*cut.*encoding='utf-8'"):
        read(content, name)
    assert read(content, name, encoding="utf-8").texts() == [text.replace(",", "") + "\ufffd"]
    assert "1 broken character replaced" in caplog.text


def test_a_cut_character_far_into_utf8_costs_only_itself(read, caplog, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", 1000)
    content = ("author,text\n" + "a,año\n" * 500).encode() + b"b,so \xf0\x9f\n"
    assert read(content).texts()[1] == "so \ufffd"
    assert "1 broken character replaced" in caplog.text


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("1.male.17.Arts.Leo.xml", "<Blog><post>", "</post></Blog>"), ("a.txt", "", "")],
)
def test_a_run_of_nul_bytes_is_not_utf16(tmp_path, name, start, end):
    words = "five pounds, " * 80
    (tmp_path / name).write_bytes(f"{start}{words}{chr(0) * 4000}£5{end}".encode())
    assert read_corpus(tmp_path).texts() == [f"{words}£5"]


@pytest.mark.parametrize(
    ("author", "encoding"), [("Zoë", "utf-8"), ("Jürgen", "cp437"), ("Мария", "cp866")]
)
def test_zip_names_without_the_utf8_flag(read, author, encoding):
    stored = author.encode(encoding)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("#" * len(stored) + ".txt", "hello")
    assert read(packed.getvalue().replace(b"#" * len(stored), stored)).authors == [author]
