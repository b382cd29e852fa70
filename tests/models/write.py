"""Store a small model of each method, trained on made-up text, with its answers.

Run this when the format version goes up. It writes only what is missing.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

import sociolect
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES
from sociolect.profiler.storage.container import read_state, write_state
from sociolect.profiler.storage.schema import VERSION

SMALL = {
    "cnn": {"filters": 12, "dimensions": 8, "length": 20, "learning_rate": 0.02, "epochs": 6},
    "ensemble": {"keep": 200, "min_df": 12},
    "ngram": {"min_df": 12},
    "soa-lsa": {"concepts": 10},
}

folder = Path(__file__).parent / f"format-{VERSION}"
folder.mkdir(exist_ok=True)
posts = folder / "made-up-posts.csv"
if not posts.exists():
    sociolect.write_table([made_up_posts(4, seed=1, prefix="new").select("author", "text")], posts)


def store(model, path, new=posts, **options):
    path.parent.mkdir(exist_ok=True)
    model.save(path)
    sociolect.write_table([model.predict(new, evidence=True, **options)], path.with_suffix(".csv"))


def made_up_rates(authors, seed):
    corpus = sociolect.read_corpus(made_up_posts(authors, seed))
    rates = sociolect.category_rates(corpus)
    return rates.select("author", "lang", "question_mark", "period", "long_words", "emoticon")


for method in NAMES:
    if not (path := folder / f"{method}.sociolect").exists():
        store(sociolect.Profiler(method, SMALL.get(method)).fit(made_up_posts(40, seed=0)), path)

if not (path := folder / "masked" / "ngram.sociolect").exists():
    model = sociolect.Profiler("ngram", SMALL["ngram"], mask_topics=True)
    store(model.fit(made_up_posts(40, seed=0), targets="variety"), path)

# Several languages, a search, groups, linked authors, and classes that never go together.
if not (path := folder / "languages" / "ngram.sociolect").exists():
    english, dutch = made_up_posts(80, seed=0), made_up_posts(12, seed=3, prefix="nl")
    copy = english.filter(author=english["author"][0]).with_columns(author=pl.lit("copy"))
    corpus = pl.concat([english, copy, dutch.with_columns(lang=pl.lit("nl"))])
    corpus = corpus.with_columns(kind=pl.col("gender").str.reverse(), school="author")
    model = sociolect.Profiler("ngram", {"min_df": 10, "c": [0.1, 1.0]}, group="school")
    store(model.fit(corpus, targets=["gender", "kind"]), path, lang="nl")

if not (path := folder / "rates" / "liwc.sociolect").exists():
    sociolect.write_table(made_up_rates(4, seed=1), new := folder / "made-up-rates.csv")
    labels = made_up_posts(20, seed=0).select("author", "gender")
    model = sociolect.Profiler("liwc").fit(made_up_rates(20, seed=0), labels=labels, rates=True)
    store(model, path, new, rates=True)

if not (path := folder / "with-sources" / "stack.sociolect").exists():
    sys.path.append(str(folder.parent.parent))
    from tiny_encoder import write_tiny_encoder

    encoder = write_tiny_encoder(path.with_name("encoder"), width=8, layers=1)
    with tempfile.TemporaryDirectory() as scratch:
        lexicon = Path(scratch, "open.csv")
        lexicon.write_text("term,weight\n_intercept,-0.2\nwonder,9\nnever tried,9\nback,-9\n")
        sources = [folder / "soa-lsa.sociolect", lexicon, encoder]
        store(sociolect.train(made_up_posts(24, seed=2), use=sources), path)
    # The encoder is found beside the model, and this machine's path stays out of the file.
    state, _ = read_state(path, VERSION)
    state["languages"][0]["method"]["sources"][-1]["files"]["place"] = encoder.name
    write_state(state, VERSION, path)
