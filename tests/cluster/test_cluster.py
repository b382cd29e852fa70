"""A real scheduler and two workers, each a process of its own, on loopback."""

import gzip
import logging
import os
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import sociolect
from sociolect.cli import main
from sociolect.cluster import connection as clusters
from sociolect.cluster import planning
from sociolect.corpus.made_up import made_up_posts
from sociolect.io import ReadOptions, limits

distributed = pytest.importorskip("distributed")


def two_workers(folder):
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=folder,
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with two_workers(tmp_path_factory.mktemp("workers")) as started:
        yield started


@pytest.fixture(scope="module")
def posts():
    """Scattered rows, among them an author without text and one in another language."""
    odd = {"author": ["007", "NA"], "lang": ["en", "nl"], "text": ["", "Goedemorgen &amp; dag"]}
    rows = pl.concat([made_up_posts(150, 1, "new").select(*odd), pl.DataFrame(odd)])
    return rows.sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, posts):
    folder = tmp_path_factory.mktemp("data")
    sociolect.Profiler().fit(made_up_posts(60, 0)).save(folder / "model")
    posts.write_parquet(folder / "groups.parquet", row_group_size=250)
    for (lang,), rows in posts.group_by("lang"):
        (folder / "parts" / f"lang={lang}").mkdir(parents=True)
        for number, part in enumerate(rows.drop("lang").iter_slices(700)):
            part.write_parquet(folder / "parts" / f"lang={lang}" / f"{number}.parquet")
    (folder / "parts" / "_SUCCESS").touch()
    (folder / "mixed").mkdir()
    csv, zipped, lines, parquet = posts.iter_slices(posts.height // 4 + 1)
    csv.write_csv(folder / "mixed" / "a.csv", separator=";")
    (folder / "mixed" / "b.csv.gz").write_bytes(gzip.compress(zipped.write_csv().encode()))
    lines.write_ndjson(folder / "mixed" / "c.jsonl")
    parquet.write_parquet(folder / "mixed" / "d.parquet")
    posts.write_csv(folder / "one.csv")
    return folder


@pytest.fixture(scope="module")
def expected(folder, posts):
    return sociolect.load(folder / "model").predict(posts)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_SIZE", 25_000)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


@pytest.mark.parametrize("source", ["parts", "groups.parquet", "mixed", "one.csv"])
def test_the_answers_equal_those_of_one_machine(cluster, folder, expected, source, caplog):
    address = cluster.scheduler_address
    tables = list(sociolect.predict_on_cluster(folder / "model", folder / source, address))
    assert len(tables) > 3
    assert_frame_equal(pl.concat(tables).sort("author"), expected)
    assert "1 author without text" in caplog.text
    assert "1 author whose language (nl)" in caplog.text


@pytest.mark.parametrize("method", ["ngram", "soa-lsa", "liwc", "ensemble"])
def test_a_model_reaches_the_workers_as_it_is_in_memory(cluster, folder, posts, method):
    if method == "ensemble":
        pytest.importorskip("textblob")
    training = sociolect.read_corpus(made_up_posts(20, 0), targets=["gender"])
    model = sociolect.Profiler(method).fit(training).adapted([sociolect.read_corpus(posts)])
    tables = sociolect.predict_on_cluster(model, folder / "parts", cluster.scheduler_address)
    assert_frame_equal(pl.concat(tables).sort("author"), model.predict(posts))


def test_the_command_writes_the_same_table_and_pan_answers(cluster, folder, posts, tmp_path):
    posts.select(user="author", body="text").write_parquet(tmp_path / "posts.parquet")
    posts.select("author", "lang").unique().write_csv(tmp_path / "labels.csv")
    given = [folder / "model", tmp_path / "posts.parquet", "--labels", tmp_path / "labels.csv"]
    given += ["--author-column", "user", "--text-column", "body", "--evidence"]
    for name, extra in {"one": [], "many": ["--cluster", cluster.scheduler_address]}.items():
        outputs = ["-o", tmp_path / f"{name}.parquet", "--pan", tmp_path / name]
        assert run("predict", *given, *outputs, *extra) == 0
    one, many = (pl.read_parquet(tmp_path / f"{name}.parquet") for name in ("one", "many"))
    assert_frame_equal(one, many, check_row_order=False)
    one, many = (
        {file.name: file.read_text() for file in (tmp_path / name).iterdir()}
        for name in ("one", "many")
    )
    assert len(one) == 152
    assert one == many


def test_shares_and_regressions_equal_those_of_one_machine(cluster, folder, tmp_path):
    posts = made_up_posts(150, 2).sample(fraction=1, shuffle=True, seed=0)
    labels = posts.select("author", "gender").unique().sort("author").head(60)
    for number, part in enumerate(posts.drop("gender").iter_slices(1000)):
        part.write_csv(tmp_path / f"{number}.csv")
    for work in [
        partial(sociolect.shares, folder / "model", tmp_path, targets="gender"),
        partial(sociolect.shares, tmp_path, by="variety", labels=labels),
        partial(sociolect.regress, tmp_path, "open ~ gender", labels=labels),
    ]:
        here, there = work(), work(cluster=cluster.scheduler_address)
        assert here["low"].null_count() < here.height
        assert_frame_equal(pl.DataFrame(here), pl.DataFrame(there), abs_tol=1e-5)
    with pytest.raises(sociolect.SociolectError, match="has no column 'opn'"):
        sociolect.regress(tmp_path, "opn ~ gender", labels=labels, cluster=cluster)


def test_folds_on_a_cluster_give_the_same_scores(cluster):
    corpus = sociolect.read_corpus(made_up_posts(40, 0), targets=["gender", "open"])
    here, there = (
        sociolect.evaluate(corpus, ["stack", "ngram"], 4, cluster=where).table()
        for where in (None, cluster.scheduler_address)
    )
    assert_frame_equal(here, there)


def test_sources_reach_the_workers(cluster, tmp_path):
    (tmp_path / "words.csv").write_text("term,weight\nwonder,1\nback,-1\n")
    use = [Path(__file__).parent.parent / "models/format-1/stack.sociolect", tmp_path / "words.csv"]
    corpus, address = made_up_posts(16, 5), cluster.scheduler_address
    here, there = (
        sociolect.evaluate(corpus, folds=2, use=use, cluster=where) for where in (None, address)
    )
    assert len(there.about()["sources"]) == 2
    assert_frame_equal(here.table(), there.table())
    corpus.write_parquet(tmp_path / "few.parquet")
    model = sociolect.train(corpus, use=use)
    answers = sociolect.predict(model, tmp_path / "few.parquet", cluster=address)
    assert_frame_equal(answers, model.predict(corpus), abs_tol=1e-4)


def test_rows_left_out_are_counted_over_all_workers(cluster, folder, posts, tmp_path, caplog):
    ids = pl.when(pl.int_range(pl.len()) % 1000 != 999).then(pl.col("author").rank("dense"))
    for number in range(2):
        posts.with_columns(author=ids).write_parquet(tmp_path / f"{number}.parquet")
    table = pl.concat(sociolect.predict_on_cluster(folder / "model", tmp_path, cluster))
    assert (
        table["author"]
        .sort()
        .equals(posts.select(ids.drop_nulls().unique().sort())["author"], check_dtypes=True)
    )
    words = f"{posts.height // 1000 * 2} rows without an author id left out"
    assert sum(words in message for message in caplog.messages) == 1


def test_mistakes_arrive_as_our_own_messages(cluster, folder, posts, tmp_path, capfd):
    nameless = pl.when(pl.int_range(pl.len()) < 99).then("author")
    posts.with_columns(author=nameless).write_parquet(tmp_path / "gap.parquet")
    posts.clear().write_parquet(tmp_path / "empty.parquet")
    (tmp_path / "prose.txt").write_text("Dear reader")
    (tmp_path / "broken.csv").write_text('author,text\na,hello\nb,"never closed\n')
    made_up_posts(4, 0).write_csv(tmp_path / "few.csv")
    predict = ["predict", folder / "model"]
    for arguments, message in [
        ([*predict, tmp_path / "gap.parquet"], "gap.parquet, row 100 has no author id"),
        ([*predict, folder / "parts", "--text-column", "body"], "has no column 'body'"),
        ([*predict, tmp_path / "prose.txt"], "prose.txt is not a table"),
        ([*predict, tmp_path / "broken.csv"], "broken.csv, row 3 has an unclosed quote"),
        ([*predict, tmp_path / "empty.parquet"], "empty.parquet has no rows"),
        ([*predict, folder / "parts", "--encoding", "cp1252"], "--encoding does not apply"),
        ([*predict, "-"], "Standard input is not a table"),
        ([*predict, tmp_path / "absent"], "Every worker must find it"),
        ([*predict, folder / "parts", "--adapt"], "--adapt works on one machine only"),
        (["evaluate", tmp_path / "few.csv", "--folds", 2, "--target", "gender"], "A split leaves"),
    ]:
        assert run(*arguments, "--cluster", cluster.scheduler_address) == 2
        shown = capfd.readouterr().err
        assert message in shown
        assert "Traceback" not in shown


def test_ids_that_are_numbers_in_one_file_only_are_text_everywhere(cluster, folder, tmp_path):
    pl.DataFrame({"author": [1, 2], "text": "the cat"}).write_parquet(tmp_path / "a.parquet")
    numbers = sociolect.predict(folder / "model", tmp_path, cluster=cluster)
    assert numbers["author"].to_list() == [1, 2]
    pl.DataFrame({"author": ["2", "x"], "text": "the dog"}).write_csv(tmp_path / "b.csv")
    mixed = sociolect.predict(folder / "model", tmp_path, cluster=cluster)
    assert_frame_equal(mixed, sociolect.predict(folder / "model", tmp_path))
    assert mixed["author"].to_list() == ["1", "2", "x"]


def test_a_file_too_large_for_one_worker_is_refused(folder, monkeypatch):
    zipped = folder / "mixed" / "b.csv.gz"
    monkeypatch.setattr(planning, "LARGEST_FILE", zipped.stat().st_size + 1)
    with pytest.raises(sociolect.SociolectError, match=r"one\.csv holds more than"):
        planning.make_plan(str(folder / "one.csv"), ReadOptions(), 4, 10**6)
    (part,) = planning.make_plan(str(zipped), ReadOptions(), 4, 10**6).parts
    with pytest.raises(sociolect.SociolectError, match=r"b\.csv\.gz holds more than"):
        list(planning.pieces_of(part, str(zipped), ReadOptions(), []))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(sociolect.SociolectError, match=f"No Dask scheduler .* {address}"):
            sociolect.evaluate(made_up_posts(12, 0), folds=2, cluster=address)


@pytest.mark.parametrize("step", ["split", "gather"])
def test_killing_a_worker_midway_loses_and_repeats_no_author(folder, expected, step, tmp_path):
    victim = tmp_path / "victim"

    def die_if_first_to_a_third_call():
        import contextlib
        import itertools

        from sociolect.cluster.partitions import Partitioned

        work, calls = getattr(Partitioned, step), itertools.count(1)

        def mortal(*arguments):
            if next(calls) == 3:
                with contextlib.suppress(FileExistsError):
                    with victim.open("x") as file:
                        file.write(str(os.getpid()))
                    psutil.Process(os.getpid()).kill()
            return work(*arguments)

        setattr(Partitioned, step, mortal)

    # A cluster of its own, since Dask does not always replace a killed worker.
    with two_workers(tmp_path) as own, distributed.Client(own, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        client.run(die_if_first_to_a_third_call)
        tables = list(sociolect.predict_on_cluster(folder / "model", folder / "parts", client))
        assert not psutil.pid_exists(int(victim.read_text()))
    assert_frame_equal(pl.concat(tables).sort("author"), expected)


def test_a_local_cluster_stays_on_loopback_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIOLECT_JOBS", "1")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with clusters.connect("local") as client:
        (worker,) = map(psutil.Process, client.run(os.getpid).values())
        sockets = [*worker.net_connections(), *psutil.Process().net_connections()]
        assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
        assert "bokeh" not in sys.modules
        (private,) = tmp_path.iterdir()
        assert os.name == "nt" or private.stat().st_mode & 0o077 == 0
    assert not worker.is_running()
    assert not list(tmp_path.iterdir())


def test_jobs_caps_the_threads_of_every_library(folder, tmp_path):
    script = """
import sys, threading
from sociolect.cli import main
started, start = [], threading.Thread.start
threading.Thread.start = lambda thread: (started.append(thread), start(thread))
try:
    main(sys.argv[1:])
finally:
    import polars, threadpoolctl
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    print(max(polars.thread_pool_size(), *pools), len(started))
"""
    made_up_posts(500, 2).write_csv(tmp_path / "posts.csv")
    command = [sys.executable, "-c", script, "predict", folder / "model", tmp_path / "posts.csv"]
    generous = dict.fromkeys(["SOCIOLECT_JOBS", "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"], "2")

    def threads(*options):
        arguments = [*command, "-o", tmp_path / "out.csv", *options]
        return subprocess.check_output(arguments, env=os.environ | generous, text=True).split()

    assert threads("--jobs", "1") == ["1", "0"]
    widest_pool, started = map(int, threads())
    assert widest_pool == 2
    assert started > 0
