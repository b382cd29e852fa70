"""A model formula, which can name columns and a few functions but run nothing else.

formulaic evaluates parts of a formula as Python. So it gets only numbers, operators, the functions
listed here, and aliases of our own for every column and every quoted text.
"""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError

from sociolect._base.arrays import Floats
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus import Target
from sociolect.corpus.columns import column_key
from sociolect.corpus.labels.spelling import normalise_label, to_number

_ARITHMETIC = {name: getattr(np, name) for name in "abs exp log log1p log2 log10 sqrt".split()}  # noqa: SIM905
_FUNCTIONS = ("C", "I", "center", "scale", "poly", "bs", "Treatment", *_ARITHMETIC)
_OTHER_SPELLINGS = {"contr.treatment", *(f"np.{name}" for name in _ARITHMETIC)}
_CONSTANTS = {"True", "False", "Sum", "contr.sum"}
_LETTER = r"(?:[^\W\d]|[^\x00-\x7f\s])"
_WORD = rf"(?:{_LETTER}|[\d.])+"
_TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]+)` | (?P<text>'[^']*'|"[^"]*")
    | (?P<name>(?={_LETTER}){_WORD}(?:[ ]+{_WORD})*)(?=\s*(?P<next>\(|=(?!=)|))
    | (?P<plain>\d*\.?\d+(?:e[+-]?\d+)?|[-~+*/:^(),<>=!&|\[\]\s]) | .""",
    re.VERBOSE | re.DOTALL,
)
_ALIAS = re.compile(r"alias_(\d+)_")


class Formula:
    """`variables` are the names of columns as they were first written."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._written: list[str] = []
        self._aliases: dict[str, str] = {}
        self.variables: list[str] = []
        self.context: dict[str, Any] = dict(_ARITHMETIC)
        code = _TOKEN.sub(self._translated, " ".join(text.splitlines()))
        with self.explaining():
            parsed: Any = formulaic.Formula(code)
        sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
        if not all(isinstance(one, formulaic.SimpleFormula) and len(one) for one in sides):
            raise self.error("needs an outcome, a ~ and then the predictors")
        self.left, self.right = parsed.lhs, parsed.rhs
        if len(self.left) > 1 or len(self.left[0].factors) > 1 or not self.uses(self.left):
            raise self.error("needs one outcome before the ~; arithmetic goes inside I(...)")
        self.outcome = self.readable(str(self.left[0]))
        self._as_classes = set(re.findall(r"\bC\(\s*(alias_\d+_)\s*[,)]", code))

    def _translated(self, token: re.Match[str]) -> str:
        name = token["name"]
        if token["plain"] or name in _CONSTANTS or (token["next"] == "=" and name.isidentifier()):
            return token[0]
        if token["next"] == "(":
            if name not in (*_FUNCTIONS, *_OTHER_SPELLINGS):
                raise self.error(f"cannot call {name}. Its functions are {listing(_FUNCTIONS, 20)}")
            return name
        if token["text"]:
            alias = self._alias(token["text"])
            self.context[alias] = normalise_label("", token["text"][1:-1])
            return alias
        if not (name := name or token["quoted"]):
            raise self.error(f"cannot hold {token[0]!r}. Put a column's name between backticks")
        if column_key(name) not in self._aliases:
            self._aliases[column_key(name)] = self._alias(name)
            self.variables.append(name)
        return self._aliases[column_key(name)]

    def _alias(self, written: str) -> str:
        self._written.append(written)
        return f"alias_{len(self._written) - 1}_"

    def readable(self, code: str) -> str:
        written = dict(enumerate(self._written))
        return _ALIAS.sub(lambda alias: written.get(int(alias[1]), alias[0]), code)

    def uses(self, part: object) -> list[str]:
        """The variables in a term, or in a side."""
        return [name for name in self.variables if self._aliases[column_key(name)] in str(part)]

    def is_read_as_class(self, name: str) -> bool:
        return self._aliases[column_key(name)] in self._as_classes

    def frame(self, variables: Mapping[str, Target], values: Mapping[str, Floats]) -> pd.DataFrame:
        """The table for formulaic, with some values of each variable."""
        columns: dict[str, Any] = {}
        for name, target in variables.items():
            alias, cells = self._aliases[column_key(name)], values[name]
            numbers = list(map(to_number, target.classes))
            levels: list[Any] = list(target.classes)
            if None not in numbers and len(set(numbers)) == len(numbers):
                levels = [int(x) if x.is_integer() else x for x in numbers if x is not None]
                # A predictor such as 0 or 1 is a number, unless it is inside C(...).
                if len(levels) == 2 and name != self.outcome and not self.is_read_as_class(name):
                    cells, levels = np.array(levels, float)[cells.astype(int)], []
            columns[alias] = (
                pd.Categorical.from_codes(cells.astype(int), levels) if levels else cells
            )
        return pd.DataFrame(columns)

    def error(self, problem: str) -> SociolectError:
        return SociolectError(f"The formula {self.text!r} {problem}.")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Give formulaic's errors in the user's names. What is not finite is found later."""
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                yield
        except (FormulaicError, SyntaxError, ValueError, TypeError) as error:
            cause = self.readable(str(error).split("\n")[0]).rstrip(".")
            raise self.error(
                f"cannot be used: {cause}. Write it like 'worry ~ gender * log(age)'"
            ) from error


class Design:
    """A formula whose levels, centres and knots are fixed on all authors, for any part of them."""

    def __init__(
        self, formula: Formula, variables: Mapping[str, Target], values: Mapping[str, Floats]
    ) -> None:
        self._formula, self._variables = formula, variables
        frame, how = formula.frame(variables, values), {"output": "sparse", "na_action": "ignore"}
        with formula.explaining():
            self._left, self._right = (
                side.get_model_matrix(frame, context=formula.context, **how)
                for side in (formula.left, formula.right)
            )
        self.terms = list(map(formula.readable, self._right.model_spec.column_names))
        outcomes = list(map(formula.readable, self._left.model_spec.column_names))
        if len(outcomes) > 2:
            name, *_ = formula.uses(formula.left)
            first = (variables[name].classes or ["..."])[0]
            raise formula.error(
                f"has an outcome with {len(outcomes)} classes, and needs two or a number. Set one "
                f"against the rest, as in I({name} == {first!r}), or merge with {option('maps')}"
            )
        for matrix, names in (self._left, outcomes), (self._right, self.terms):
            self._check_finite(matrix.sum(axis=0), names)
        self.event = outcomes[-1] if np.isin(self._left.data, (0, 1)).all() else None

    def _check_finite(self, sums: Floats, names: list[str]) -> None:
        if faulty := [n for n, x in zip(names, np.ravel(sums), strict=True) if not np.isfinite(x)]:
            raise self._formula.error(
                f"gives no number for {listing(faulty)} of some authors, as log(0) would. Change "
                "that term, for instance to log1p"
            )

    def columns_without(self, names: list[str], most: int) -> Floats:
        """Everyone's outcome and first terms, as far as they use none of these variables."""
        known = []
        for matrix, last in (self._left, -1), (self._right, 0):
            places = [
                place
                for term, own in matrix.model_spec.term_indices.items()
                if (used := self._formula.uses(term)) and not set(used) & set(names)
                for place in own
            ]
            known.append(matrix.tocsc()[:, places[last:][:most]].toarray())
        return np.hstack(known)

    def evaluate(self, values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """The design matrix and the outcome."""
        frame = self._formula.frame(self._variables, values)
        with self._formula.explaining():
            outcome, design = (
                matrix.model_spec.get_model_matrix(frame, self._formula.context, output="numpy")
                for matrix in (self._left, self._right)
            )
        return np.asarray(design, np.float64), np.asarray(outcome, np.float64)[:, -1]
