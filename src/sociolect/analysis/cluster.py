"""Work spread over a Dask cluster, or done here when there is none."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from sociolect.errors import SociolectError
from sociolect.parallel import JOBS_VARIABLE, thread_count

# Called as `spread(work, shared, items)`, it yields `work(shared, item)` for each item, in order.
Spread = Callable[[Callable[[Any, Any], Any], Any, Iterable[Any]], Iterator[Any]]

_CONNECT_SECONDS = 10


@contextmanager
def mapper(cluster: Any) -> Iterator[Spread]:
    if cluster is None:
        yield lambda work, shared, items: (work(shared, item) for item in items)
        return
    with connect(cluster) as client:
        yield partial(_spread, client)


@contextmanager
def connect(cluster: Any) -> Iterator[Any]:
    """A client for a scheduler's address, for "local" workers, or the client that was given."""
    try:
        import distributed
    except ImportError:
        raise SociolectError(
            '--cluster needs Dask. In the clone of sociolect, run: pip install ".[cluster]"'
        ) from None
    if isinstance(cluster, distributed.Client):
        yield cluster
        return
    with ExitStack() as stack:
        if cluster == "local":
            cluster = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=thread_count(),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.ERROR,
                    env={JOBS_VARIABLE: "1", "POLARS_MAX_THREADS": "1"},
                )
            )
        try:
            client = distributed.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SociolectError(
                f"No Dask scheduler answers at {cluster}. Give its address, such as "
                "tcp://HOST:8786, or local."
            ) from error
        yield stack.enter_context(client)


def _spread(
    client: Any, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
) -> Iterator[Any]:
    import dask

    # A task, not scattered data: the scheduler can then send it again if a worker dies.
    everywhere = client.compute(dask.delayed(shared, traverse=False))
    futures = [client.submit(work, everywhere, item, pure=False) for item in items]
    while futures:
        yield futures.pop(0).result()
