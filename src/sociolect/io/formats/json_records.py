"""JSON Lines and JSON arrays, as a stream. Numbers stay as written, so ids keep every digit."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.columns import column_key
from sociolect.io import limits
from sociolect.io.formats.frames import numbered_pieces, text_column
from sociolect.io.options import ReadOptions

_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
# Objects keyed by ids would otherwise give a column for every row.
_MOST_COLUMNS = 500
_key = lru_cache(4096)(column_key)


class _TwoIds(Exception):
    """The name of a list, and an author column that both its items and their owner have."""


def is_json(start: bytes) -> bool:
    return _START.match(start) is not None


def json_pieces(blocks: Iterable[bytes], name: str, options: ReadOptions) -> Iterator[pl.DataFrame]:
    rows = (_rows(records, options) for records in _record_lists(blocks, name))
    try:
        yield from numbered_pieces((_frame(some, options) for some in rows if some), name)
    except RecursionError:
        raise SociolectError(
            f"{name} is nested hundreds of levels deep. Export a flat object for each post."
        ) from None
    except _TwoIds as clash:
        items, key = clash.args
        raise SociolectError(
            f"{name}: both a record and its {items} have {key!r}, so the author is not clear. Say "
            f"{option('text_column', f'{items}.{options.text_keys[0]}')} to take that of the "
            f"record, and also {option('author_column', f'{items}.{key}')} to take theirs."
        ) from None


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


def _rows(records: list[dict[str, Any]], options: ReadOptions) -> list[dict[str, Any]]:
    """A row for each record, or one for each post or each author that it holds."""
    rows, text_key = [], options.text_keys[0]
    for record in records:
        row: dict[str, Any] = {}
        _flatten(record, "", row)
        if text_key in row or _is_complete(row, options):
            rows.append(row)
            continue
        # In a stream of posts, {"delete": {...}} is a notice and no author.
        inner = _rows_of_lists(row, options)
        rows += inner or (len(records) == 1 and _rows_by_key(record, options)) or [row]
    return rows


def _is_complete(row: dict[str, Any], options: ReadOptions) -> bool:
    wanted = options.text_keys if options.needs_text else ["author", *options.author_keys]
    return not row.keys().isdisjoint(wanted)


def _rows_of_lists(row: dict[str, Any], options: ReadOptions) -> list[dict[str, Any]]:
    for key, items in row.items():
        if isinstance(items, list) and items and all(isinstance(item, dict) for item in items):
            inside = f"{key}." if options.text_keys[0].startswith(f"{key}.") else ""
            outer = {name: value for name, value in row.items() if not isinstance(value, list)}
            rows = []
            for item in items:
                _flatten(item, inside, own := outer.copy())
                _check_one_id(outer, own, key, options)
                rows += (
                    [own] if _is_complete(own, options) else _rows_of_lists(own, options) or [own]
                )
            if any(_is_complete(own, options) for own in rows):
                return rows
    return []


def _check_one_id(
    outer: dict[str, Any], own: dict[str, Any], items: str, options: ReadOptions
) -> None:
    """A post's `author` is its writer, but its `id` or `name` may be its own."""
    for key in options.author_keys:
        if (
            key != "author"
            and key in outer
            and own[key] != outer[key]
            and _is_complete(own, options)
        ):
            raise _TwoIds(items, key)


def _rows_by_key(record: dict[str, Any], options: ReadOptions) -> list[dict[str, Any]]:
    """An object of objects alike is keyed by id or, as pandas writes it, by column and then row."""
    inner = list(record.values())
    if not (inner and all(isinstance(one, dict) for one in inner)):
        return []
    if _is_complete(dict.fromkeys(map(_key, record)), options):
        records = [{name: cells.get(row) for name, cells in record.items()} for row in inner[0]]
    elif len(inner) == 1 or inner[0].keys() & inner[-1].keys():
        records = [{options.author_keys[0]: key, **fields} for key, fields in record.items()]
    else:
        return []
    rows = _rows(records, options)
    return rows if any(_is_complete(row, options) for row in rows) else []


def _flatten(record: dict[str, Any], prefix: str, row: dict[str, Any]) -> None:
    for field, value in record.items():
        key = prefix + _key(field)
        if type(value) is str:
            row[key] = value
        elif isinstance(value, dict):
            _flatten(value, f"{key}.", row)
        else:
            row[key] = str(value).lower() if isinstance(value, bool) else value


def _frame(rows: list[dict[str, Any]], options: ReadOptions) -> pl.DataFrame:
    counts = Counter(chain.from_iterable(rows))
    kept = options.named_keys.union(key for key, _ in counts.most_common(_MOST_COLUMNS))
    keys = [key for key in counts if key in kept]
    return pl.DataFrame([text_column(key, [row.get(key) for row in rows]) for key in keys])
