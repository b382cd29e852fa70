"""JSON Lines and JSON arrays, as a stream. Numbers stay as written, so ids keep every digit."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect.corpus.notes import Note
from sociolect.io import limits
from sociolect.io.formats.frames import numbered_pieces, text_column
from sociolect.io.formats.json_nesting import Flattener
from sociolect.io.options import ReadOptions

_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
# Objects keyed by ids would otherwise give a column for every row.
_MOST_COLUMNS = 500


def is_json(start: bytes) -> bool:
    return _START.match(start) is not None


def json_pieces(
    blocks: Iterable[bytes], name: str, options: ReadOptions, notes: list[Note]
) -> Iterator[pl.DataFrame]:
    flattener = Flattener(name, options)
    rows = map(flattener.rows, _record_lists(blocks, name))
    try:
        yield from numbered_pieces((_frame(some, options) for some in rows if some), name)
    except RecursionError:
        raise SociolectError(
            f"{name} is nested hundreds of levels deep. Export a flat object for each post."
        ) from None
    notes += flattener.notes()


def _record_lists(blocks: Iterable[bytes], name: str) -> Iterator[list[dict[str, Any]]]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
    pending, first_line, wanted, open_arrays = "", 1, 0, 0
    for block in chain(blocks, [None]):
        pending += block.decode() if block else ""
        if block is not None and len(pending) < min(wanted, limits.MAX_DOCUMENT_BYTES):
            continue
        records, position = [], 0
        try:
            while gap := _BETWEEN_RECORDS.match(pending, position):
                if (between := gap[0]) != "\n":
                    open_arrays += between.count("[") - between.count("]")
                if (position := gap.end()) == len(pending):
                    break
                if pending[position] != "{":
                    raise json.JSONDecodeError("Expecting an object", pending, position)
                record, position = decoder.raw_decode(pending, position)
                records.append(record)
        except json.JSONDecodeError as error:
            may_continue = error.msg.startswith("Unterminated") or error.pos > len(pending) - 20
            if block is None or not may_continue:
                line = first_line + pending.count("\n", 0, position)
                raise SociolectError(
                    f"{name}: the record that starts on line {line} is not valid JSON "
                    f"({error.msg}: {pending[error.pos : error.pos + 30]!r}). Repair or remove it."
                ) from error
        first_line += pending.count("\n", 0, position)
        pending = pending[position:]
        if len(pending) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(f"{name}, line {first_line}")
        wanted = 2 * len(pending)
        yield records
    if open_arrays:
        raise SociolectError(f"{name} ends inside a JSON array: it is cut short. Export it again.")


def _frame(rows: list[dict[str, Any]], options: ReadOptions) -> pl.DataFrame:
    counts = Counter(chain.from_iterable(rows))
    kept = options.named_keys.union(key for key, _ in counts.most_common(_MOST_COLUMNS))
    keys = [key for key in counts if key in kept]
    return pl.DataFrame([text_column(key, [row.get(key) for row in rows]) for key in keys])
