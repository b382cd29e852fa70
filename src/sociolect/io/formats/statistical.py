"""SPSS and Stata files, with their value labels. Declared missing values arrive as missing."""

import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.columns import column_key, split_target
from sociolect.io.formats.frames import column_of_cells, numbered, unique_keys
from sociolect.io.options import ReadOptions

# Two wrong bytes in a file can crash the C library, which must not take a notebook with it.
_READER = """
import io, pickle, sys, pyreadstat
read, content = getattr(pyreadstat, f"read_{sys.argv[1]}"), io.BytesIO(sys.stdin.buffer.read())
table, about = read(content, encoding=sys.argv[2] or None, output_format="dict")
pickle.dump((table, about.variable_value_labels, about.readstat_variable_types), sys.stdout.buffer)
"""


def statistical_pieces(
    file: Path | BytesIO, is_spss: bool, name: str, options: ReadOptions
) -> Iterator[pl.DataFrame]:
    content = file.read_bytes() if isinstance(file, Path) else file.getvalue()
    reader = [sys.executable, "-P", "-c", _READER, "sav" if is_spss else "dta"]
    done = subprocess.run([*reader, options.encoding or ""], input=content, capture_output=True)
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line.rpartition("Error: ")[2]
        raise SociolectError(
            f"{name} cannot be read as {'an SPSS' if is_spss else 'a Stata'} file "
            f"({cause[:200] or 'it is damaged'}). Save it again or, if its text is the trouble, "
            f"give its {option('encoding')}."
        )
    table, value_labels, types = pickle.loads(done.stdout)
    requests = map(split_target, options.targets)
    as_numbers = {column_key(target) for target, kind in requests if kind == "number"}
    columns = []
    for key, (variable, values) in zip(unique_keys(list(table)), table.items(), strict=True):
        cells: list[Any] = [None if value != value else value for value in values]
        labels = value_labels.get(variable)
        if labels and key not in as_numbers and not _is_scale(cells, labels):
            cells = [labels.get(cell, cell) for cell in cells]
        column = column_of_cells(key, cells)
        is_single = column.dtype.is_float() and types[variable] == "float"
        columns.append(column.cast(pl.Float32) if is_single else column)
    yield numbered(pl.DataFrame(columns), name, 1)


def _is_scale(cells: list[Any], labels: Mapping[Any, str]) -> bool:
    """A scale has words for its ends, and plain numbers between them."""
    codes = [code for code in labels if not isinstance(code, str)]
    unlabelled = {cell for cell in cells if isinstance(cell, int | float)}.difference(labels)
    return bool(codes) and any(min(codes) < number < max(codes) for number in unlabelled)
