"""Prediction over partitioned tables on a Dask cluster.

Each part is read by a worker and split into buckets by author. Dask's peer-to-peer shuffle brings
each bucket together through the workers' own disks, and starts again if a worker is lost. A bucket
always holds the same authors and is fetched once, so nobody is lost or repeated.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sociolect._base.errors import SociolectError
from sociolect._base.progress import track
from sociolect.cluster.connection import NEEDS_DASK, Shared, connect, share
from sociolect.cluster.partitions import Account, Partitioned
from sociolect.cluster.planning import Part, Plan
from sociolect.io import ReadOptions
from sociolect.profiler import Profiler
from sociolect.profiler.inference import PredictedBatch, Request, predict_batch

# Several parts for each thread, so that none waits long for the last.
_PARTS_PER_THREAD = 4


@contextmanager
def predicted_on_cluster(
    model: Profiler, request: Request, source: object, cluster: Any, **options: Any
) -> Iterator[Iterator[PredictedBatch]]:
    settings = ReadOptions(**options)
    table = Partitioned(source, settings)
    with connect(cluster) as client:
        predictor = share(client, (model, request))
        wanted = _PARTS_PER_THREAD * max(1, sum(client.nthreads().values()))
        plan = client.submit(_plan, share(client, table), wanted, pure=False).result()
        table.add_labels(plan, settings)
        *futures, account = client.compute(_answer_tasks(plan, share(client, table), predictor))
        try:
            table.log(account.result())
            yield _as_they_come(client, futures)
        finally:
            for future in (*futures, account):
                future.release()


def _answer_tasks(plan: Plan, reader: Any, predictor: Any) -> list[Any]:
    try:
        import dask
        import dask.dataframe as dd
    except ImportError:
        raise SociolectError(NEEDS_DASK) from None

    parts, count = plan.parts or [[]], plan.buckets
    with dask.config.set({"dataframe.convert-string": False}):
        splits = [
            dask.delayed(_split)(reader, number, part, count) for number, part in enumerate(parts)
        ]
        shares = dd.from_delayed(splits, meta=_frame(0, []), verify_meta=False)
        indexed = shares.set_index("bucket", divisions=[*range(count + 2)], shuffle_method="p2p")
        *buckets, accounts = indexed.to_delayed()
        account = dask.delayed(_account)(accounts)
        answers = [dask.delayed(_answer)(reader, predictor, one, account) for one in buckets]
        return [*answers, account]


def _as_they_come(client: Any, futures: list[Any]) -> Iterator[PredictedBatch]:
    from distributed import as_completed

    for future in track(as_completed(futures, loop=client.loop), "Predicting", len(futures)):
        answered = future.result()
        future.release()
        if answered is not None:
            yield answered


def _plan(reader: Shared, wanted: int) -> Any:
    try:
        return reader.value.plan(wanted)
    except SociolectError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            raise SociolectError(f"{error} Every worker must find it at that path.") from None
        raise


def _split(reader: Shared, number: int, part: Part, buckets: int) -> Any:
    return _frame(number, list(reader.value.split(part, buckets)))


def _frame(number: int, shares: list[tuple[int, bytes]]) -> Any:
    """Dask shuffles pandas frames. Ours stay packed inside one, whatever their columns."""
    import pandas as pd

    buckets = pd.Series([bucket for bucket, _ in shares], dtype="int64")
    rows = pd.Series([packed for _, packed in shares], dtype="large_binary[pyarrow]")
    return pd.DataFrame({"bucket": buckets, "part": number, "rows": rows})


def _shares(bucket: Any) -> list[bytes]:
    return list(bucket.sort_values("part", kind="stable")["rows"])


def _account(bucket: Any) -> Account:
    return Account.of_parts(_shares(bucket))


def _answer(
    reader: Shared, predictor: Shared, bucket: Any, account: Account
) -> PredictedBatch | None:
    if bucket.empty:
        return None
    model, request = predictor.value
    return predict_batch(model.models, request, reader.value.gather(_shares(bucket), account))
