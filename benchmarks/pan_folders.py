"""PAN folders with the standard library alone, for the peers."""

import random
import shutil
from pathlib import Path
from xml.etree import ElementTree


def read(folder):
    """The ids, the texts and the labels: two columns of classes, and then any traits."""
    lines = Path(folder, "truth.txt").read_text().splitlines()
    authors, *labels = zip(*(line.split(":::") for line in sorted(lines)), strict=True)
    trees = (ElementTree.parse(Path(folder, f"{author}.xml")) for author in authors)
    texts = ["\n".join(post.text or "" for post in tree.iter("document")) for tree in trees]
    return authors, texts, labels


def copy_part(folder, part, start, stop):
    """Copy a run of the authors, in a fixed random order, to a new folder."""
    lines = sorted(Path(folder, "truth.txt").read_text().splitlines())
    random.Random(0).shuffle(lines)
    part.mkdir()
    (part / "truth.txt").write_text("\n".join(lines[start:stop]))
    for line in lines[start:stop]:
        shutil.copy(Path(folder, line.partition(":::")[0] + ".xml"), part)
    return part
