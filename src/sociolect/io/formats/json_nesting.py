"""From nested JSON records to flat rows: one for each record, or for each post that it holds."""

from functools import lru_cache
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.columns import column_key
from sociolect.corpus.notes import Note
from sociolect.io.options import ReadOptions

Record = dict[str, Any]

_key = lru_cache(4096)(column_key)


class Flattener:
    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        self._wanted = options.text_keys if options.needs_text else ["author", *options.author_keys]
        self._joined: set[str] = set()
        self._ignored: set[str] = set()

    def rows(self, records: list[Record]) -> list[Record]:
        rows, text_key = [], self.options.text_keys[0]
        for record in records:
            row: Record = {}
            _flatten(record, "", row)
            if text_key in row or self._is_complete(row):
                rows.append(row)
                continue
            rows += self._rows_inside(record, row, is_alone=len(records) == 1) or [row]
        return rows

    def notes(self) -> list[Note]:
        lists = {"lists read as one": self._joined, "lists ignored": self._ignored}
        return [Note(words, examples=sorted(names)) for words, names in lists.items() if names]

    def _is_complete(self, row: Record) -> bool:
        return not row.keys().isdisjoint(self._wanted)

    def _rows_inside(self, record: Record, row: Record, is_alone: bool) -> list[Record]:
        if not is_alone:  # In a stream of posts, {"delete": {...}} is a notice and no author.
            return self._rows_of_lists(row)
        if len(record) == 1:  # A lone key around lists is a wrapper and no id.
            return self._rows_of_lists(row) or self._rows_by_key(record)
        return self._rows_by_key(record) or self._rows_of_lists(row)

    def _rows_of_lists(self, row: Record) -> list[Record]:
        """Lists side by side are parts of one table. Others hold extras, such as quoted posts."""
        outer = {key: value for key, value in row.items() if not isinstance(value, list)}
        found = {}
        for key, items in row.items():
            if isinstance(items, list) and all(isinstance(item, dict) for item in items):
                rows = [one for item in items for one in self._rows_of_item(item, key, outer)]
                if any(map(self._is_complete, rows)):
                    found[key] = rows
        if len(found) < 2:
            return next(iter(found.values()), [])
        parent = min(found, key=lambda key: key.count(".")).rpartition(".")[0]
        parts = [key for key in found if key.rpartition(".")[0] == parent]
        self._joined.update(parts if len(parts) > 1 else ())
        self._ignored.update(found.keys() - parts)
        return [one for key in parts for one in found[key]]

    def _rows_of_item(self, item: Record, items: str, outer: Record) -> list[Record]:
        text_key, own = self.options.text_keys[0], outer.copy()
        _flatten(item, f"{items}." if text_key.startswith(f"{items}.") else "", own)
        if not self._is_complete(own):
            return self._rows_of_lists(own) or [own]
        # A post's `author` is its writer, but its `id` or `name` may be its own.
        for key in self.options.author_keys:
            if key != "author" and key in outer and own[key] != outer[key]:
                raise SociolectError(
                    f"{self.name}: both a record and its {items} have {key!r}, so the author is "
                    f"not clear. Say {option('text_column', f'{items}.{text_key}')} for that of "
                    f"the record, and also {option('author_column', f'{items}.{key}')} for theirs."
                )
        return [own]

    def _rows_by_key(self, record: Record) -> list[Record]:
        """An object of objects alike is keyed by id or, as pandas writes it, by column and row."""
        inner = list(record.values())
        if not (inner and all(isinstance(one, dict) for one in inner)):
            return []
        if self._is_complete(dict.fromkeys(map(_key, record))):
            rows = self.rows(
                [{name: cells.get(row) for name, cells in record.items()} for row in inner[0]]
            )
        elif len(inner) == 1 or inner[0].keys() & inner[-1].keys():
            rows = [row for key, fields in record.items() for row in self._rows_under(key, fields)]
        else:
            return []
        return rows if any(map(self._is_complete, rows)) else []

    def _rows_under(self, key: str, fields: Record) -> list[Record]:
        """The key is the id, unless the rows have their own."""
        row: Record = {}
        _flatten(fields, "", row)
        rows = [row] if self._is_complete(row) else self._rows_of_lists(row) or [row]
        id_key = self.options.author_keys[0]
        return rows if any(id_key in one for one in rows) else [{id_key: key} | one for one in rows]


def _flatten(record: Record, prefix: str, row: Record) -> None:
    for field, value in record.items():
        key = prefix + _key(field)
        if type(value) is str:
            row[key] = value
        elif isinstance(value, dict):
            _flatten(value, f"{key}.", row)
        else:
            row[key] = str(value).lower() if isinstance(value, bool) else value
