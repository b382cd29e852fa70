"""How often the 90% interval of a number holds it, on every corpus with 200 authors or more."""

import logging

from harness import data

import sociolect

NUMBERS = {
    "blogs": ["age"],
    "studies/worry.csv": ["age", "worry"],
    "studies/worry-later.csv": ["worry"],
    "studies/chat.csv": ["age", "extroverted"],
    "studies/parliament.csv": ["born"],
    "studies/japanese.csv": ["extroverted"],
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name, targets in NUMBERS.items():
        result = sociolect.evaluate(data(name), folds=5, targets=targets)
        predictions = result.predictions()
        coverage = result.table().filter(measure="interval coverage")
        for target, *figures in coverage["target", "value", "low", "high", "authors"].rows():
            ends = predictions[f"{target}.low"].min(), predictions[f"{target}.high"].max()
            covered = "{:.3f} ({:.3f} to {:.3f}) of {:,} authors".format(*figures)
            print(f"{name}, {target}: {covered}; all within {ends[0]:g} to {ends[1]:g}")
