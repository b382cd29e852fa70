"""Store a small model of each method, trained on made-up text, with its answers.

Run this once when the format version goes up. The folders of earlier versions stay as they are.
"""

from pathlib import Path

import sociolect
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES
from sociolect.profiler.storage.schema import VERSION

SMALL = {
    "cnn": {"filters": 12, "dimensions": 8, "length": 20, "learning_rate": 0.02, "epochs": 6},
    "ensemble": {"keep": 200, "min_df": 12},
    "ngram": {"min_df": 12},
    "soa-lsa": {"concepts": 10},
}

folder = Path(__file__).parent / f"format-{VERSION}"
folder.mkdir()
posts = folder / "made-up-posts.csv"
sociolect.write_table([made_up_posts(4, seed=1, prefix="new").select("author", "text")], posts)
for method in NAMES:
    model = sociolect.Profiler(method, SMALL.get(method)).fit(made_up_posts(40, seed=0))
    model.save(folder / f"{method}.sociolect")
    sociolect.write_table([model.predict(posts, evidence=True)], folder / f"{method}.csv")
