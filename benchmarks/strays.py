"""How often ordinary numbers are taken for missing-value codes or slips, and real ones are found.

    python benchmarks/strays.py

Each cell is the percentage of made-up samples of that size at which reading would stop.
"""

from collections.abc import Callable

import numpy as np

from sociolect.corpus.labels.spelling import format_number
from sociolect.corpus.labels.strays import find_strays

SIZES = (30, 100, 1000)
SAMPLES = 200
chance = np.random.default_rng(0)

ORDINARY: dict[str, Callable[[int], np.ndarray]] = {
    "adults' ages": lambda n: chance.integers(18, 76, n),
    "skewed ages": lambda n: np.minimum(18 + chance.gamma(2, 9, n), 103).round(),
    "students' ages": lambda n: (18 + chance.lognormal(0.7, 0.8, n)).round(),
    "years of birth": lambda n: chance.normal(1965, 12, n).round(),
    "scale 1 to 5": lambda n: chance.integers(1, 6, n),
    "scale 1 to 9, mostly low": lambda n: 1 + chance.binomial(8, chance.beta(1, 3, n)),
    "scale 0 to 10": lambda n: chance.binomial(10, chance.beta(2, 2, n)),
    "scale -3 to 3": lambda n: chance.binomial(6, chance.beta(4, 2, n)) - 3,
    "percent": lambda n: (100 * chance.beta(2, 3, n)).round(),
    "change of a score": lambda n: chance.normal(5, 4, n).round(),
    "standard scores": lambda n: chance.normal(size=n).round(2),
    "children": lambda n: chance.negative_binomial(3, 0.65, n),
    "income": lambda n: chance.lognormal(10.3, 0.9, n).round(),
    "income in thousands": lambda n: chance.lognormal(3.4, 0.7, n).round(),
    "rounded income": lambda n: chance.lognormal(10.3, 0.9, n).round(-4),
    "followers": lambda n: chance.lognormal(5, 2.2, n).round(),
    "power law": lambda n: (10 * chance.pareto(0.8, n)).round(),
    "gifts, mostly 0": lambda n: (chance.random(n) < 0.2) * chance.lognormal(3, 1.5, n).round(),
}
# The share of the authors who have them; at least one does.
STRAYS = [
    ("adults' ages", [98, 99], 0.05),
    ("adults' ages", [99], 0),
    ("skewed ages", [99], 0.05),
    ("skewed ages", [960], 0),
    ("skewed ages", [250], 0),
    ("years of birth", [196], 0),
    ("scale 1 to 5", [8, 9], 0.05),
    ("scale 1 to 5", [9], 0),
    ("scale 1 to 5", [44], 0),
    ("scale 0 to 10", [-8], 0.05),
    ("scale 0 to 10", [77, 88], 0.05),
    ("income", [-9], 0.05),
    ("income", [9999999], 0.02),
]


def row(name: str, strays: list[int], share: float) -> str:
    cells = []
    for size in SIZES:
        stops = 0
        for _ in range(SAMPLES):
            values = ORDINARY[name](size).astype(float)
            if strays:
                count = max(1, round(share * size))
                values[:count] = chance.choice(strays, count)
            distinct, sizes = np.unique(values, return_counts=True)
            numbers = {format_number(value): value for value in distinct.tolist()}
            stops += bool(find_strays(numbers, dict(zip(numbers, sizes, strict=True))))
        cells.append(f"{100 * stops / SAMPLES:.1f}")
    added = f", with {strays} for {f'{share:.0%}' if share else 'one'}" if strays else ""
    return f"| {name}{added} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print(f"| values | {' | '.join(map(str, SIZES))} |\n|---|{'--:|' * len(SIZES)}")
    for case in [*((name, [], 0) for name in ORDINARY), *STRAYS]:
        print(row(*case), flush=True)
