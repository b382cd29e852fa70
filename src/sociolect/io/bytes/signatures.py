"""What the first bytes of a file say about its format."""

import re

from sociolect._base.errors import SociolectError

PARQUET_MARK, ZIP_MARK, OLD_OFFICE_MARK = b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SPSS = re.compile(rb"\$FL[23]")
STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0")

_MODEL = re.compile(rb'(?s:.{8})\{"__metadata__":\{"sociolect"')

_UNPACK = "Unpack it, and give the folder"
_AS_TEXT = "Save it as plain text (.txt)"
WORD = ("a Word document", f"{_AS_TEXT}, for instance with pandoc")
_UNREAD = {
    rb"%PDF": ("a PDF document", f"{_AS_TEXT}, for instance with pdftotext"),
    rb"\{\\rtf": ("an RTF document", WORD[1]),
    rb"RD[XAB][23]\n|X\n\0\0\0": ("R data", "In R, save the table with write.csv"),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": (
        "a SAS data set",
        "Export it as CSV, or load it with pandas.read_sas",
    ),
    rb"ARROW1\0|FEA1\0": (
        "an Arrow or Feather file",
        "Load it with polars.read_ipc, or save it as Parquet",
    ),
    rb"Obj\x01": ("an Avro file", "Load it with polars.read_avro, or save it as Parquet"),
    rb"ORC[\0-\x08\x0e-\x1f]": (
        "an ORC file",
        "Load it with pandas.read_orc, or save it as Parquet",
    ),
    rb"\x89HDF": ("an HDF5 file", "Load it with pandas.read_hdf, or save it as Parquet"),
    rb"SQLite format": ("an SQLite database", "Export the table with sqlite3 -header -csv"),
    rb"\x80[\x02-\x05]": (
        "a Python pickle, which can run code",
        "If you trust it, load it with pandas.read_pickle and save it as Parquet",
    ),
    rb"\x89PNG|\xff\xd8\xff": ("an image", "Extract its text with OCR software"),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"\x04\x22\x4d\x18": ("an LZ4 file", "Unpack it with lz4 -d"),
    rb"(?s:.{257})ustar[\0 ]": ("a tar archive", _UNPACK),
    rb"PK\x05\x06": ("an empty zip", "Make it again"),
}
# In a .txt file, these are someone's text.
_UNREAD_TEXT = {
    rb"(?i:(\xef\xbb\xbf)?\s*<(!DOCTYPE html|html[\s>]))": (
        "a web page",
        f"If a download went wrong, fetch the file itself. Otherwise {_AS_TEXT.lower()} or as CSV",
    ),
    rb"From \S+ +\w{3} \w{3} [ \d]\d \d\d:": (
        "a mailbox",
        "Make a table of senders and bodies, for instance with Python's mailbox module",
    ),
}


def refuse_model(start: bytes, name: str) -> None:
    if _MODEL.match(start):
        raise SociolectError(
            f"{name} is a model, not a corpus. Only predict, explain and shares take one, before "
            "the corpus. To test it, give its predictions to score."
        )


def check_format_is_read(start: bytes, name: str) -> None:
    refuse_model(start, name)
    formats = _UNREAD if name.lower().endswith(".txt") else _UNREAD | _UNREAD_TEXT
    for mark, (what, remedy) in formats.items():
        if re.match(mark, start):
            raise not_read(name, what, remedy)


def not_read(name: str, what: str, remedy: str) -> SociolectError:
    return SociolectError(f"{name} is {what}, a format that sociolect does not read. {remedy}.")
