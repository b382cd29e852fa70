"""Batches of whole authors that are read, and worked on, by a Dask cluster.

Each part is read by a worker and split into buckets by author. Dask's peer-to-peer shuffle brings
each bucket together through the workers' own disks, and starts again if a worker is lost. A bucket
always holds the same authors and is fetched once, so nobody is lost or repeated.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sociolect._base.errors import SociolectError
from sociolect._base.progress import track
from sociolect.cluster.connection import NEEDS_DASK, Shared, connect, share
from sociolect.cluster.partitions import Account, Partitioned
from sociolect.cluster.planning import Part, Plan
from sociolect.corpus import Corpus
from sociolect.io import ReadOptions

# Several parts for each thread, so that none waits long for the last.
_PARTS_PER_THREAD = 4

Result = TypeVar("Result")


@dataclass
class ClusterBatches:
    """Each pass reads the source again, so that the workers' memory stays flat."""

    client: Any
    table: Partitioned
    plan: Plan
    is_logged: bool = False

    def __len__(self) -> int:
        return self.plan.buckets

    def map(self, work: Callable[[Corpus], Result]) -> Iterator[Result]:
        reader, shared_work = share(self.client, self.table), share(self.client, work)
        *futures, account = self.client.compute(_tasks(self.plan, reader, shared_work))
        try:
            if not self.is_logged:
                self.table.log(account.result())
                self.is_logged = True
            while futures:
                yield from futures.pop(0).result()
        finally:
            for future in (*futures, account):
                future.release()


Batches = Iterable[Corpus] | ClusterBatches


@contextmanager
def batches_on_cluster(source: object, cluster: Any, **options: Any) -> Iterator[ClusterBatches]:
    settings = ReadOptions(**options)
    table = Partitioned(source, settings)
    with connect(cluster) as client:
        wanted = _PARTS_PER_THREAD * max(1, sum(client.nthreads().values()))
        plan = client.submit(_plan, share(client, table), wanted, pure=False).result()
        table.add_labels(plan, settings)
        yield ClusterBatches(client, table, plan)


def map_batches(
    work: Callable[[Corpus], Result], batches: Batches, description: str
) -> Iterator[Result]:
    """Here or on the cluster. `work` must survive a pickle, and change nothing."""
    if isinstance(batches, ClusterBatches):
        return track(batches.map(work), description, len(batches))
    return map(work, map(_checked, track(batches, description)))


def _checked(batch: object) -> Corpus:
    if not isinstance(batch, Corpus):
        raise SociolectError(
            f"The batches hold a {type(batch).__name__}, not a Corpus. Give one source, "
            "or join several with read_corpus."
        )
    return batch


def _tasks(plan: Plan, reader: Any, work: Any) -> list[Any]:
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
        results = [dask.delayed(_apply)(reader, work, one, account) for one in buckets]
        return [*results, account]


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


def _apply(reader: Shared, work: Shared, bucket: Any, account: Account) -> list[Any]:
    return [] if bucket.empty else [work.value(reader.value.gather(_shares(bucket), account))]
