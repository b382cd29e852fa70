"""Work spread over a Dask cluster, or done here when there is none."""

import logging
import pickle
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from sociolect import __version__
from sociolect._base.errors import SociolectError
from sociolect._base.memory import reuse_freed_memory
from sociolect._base.parallel import JOBS_VARIABLE, thread_count
from sociolect._base.progress import log
from sociolect._base.wording import in_command, word_for_command

# Called as `spread(work, shared, items)`, it yields `work(shared, item)` for each item, in order.
Spread = Callable[[Callable[[Any, Any], Any], Any, Iterable[Any]], Iterator[Any]]

NEEDS_DASK = 'A cluster needs Dask. In the clone of sociolect, run: pip install ".[cluster]"'
_CONNECT_SECONDS = 10
_LEAVE_CTRL_C_TO_THE_CLIENT = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


class Shared:
    """A value that many tasks need. Each thread gets its own copy, as ours keep caches."""

    def __init__(self, pickled: bytes, for_command: bool) -> None:
        self._pickled, self._for_command, self._thread = pickled, for_command, threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self._pickled, self._for_command)

    def __sizeof__(self) -> int:
        return len(self._pickled)

    @property
    def value(self) -> Any:
        word_for_command(self._for_command)  # A worker's messages go to this client's user.
        if not hasattr(self._thread, "value"):
            reuse_freed_memory()
            self._thread.value = pickle.loads(self._pickled)
        return self._thread.value


def share(client: Any, value: Any) -> Any:
    """A future of `Shared`. Unlike scattered data, a task outlives the worker that holds it."""
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        return client.submit(Shared, pickle.dumps(value), in_command(), pure=False)


@contextmanager
def mapper(cluster: Any) -> Iterator[Spread]:
    if cluster is None:
        yield lambda work, shared, items: (work(shared, item) for item in items)
        return
    with connect(cluster) as client:
        yield partial(spread, client)


def spread(
    client: Any, work: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
) -> Iterator[Any]:
    everywhere = share(client, shared)
    futures = [client.submit(_apply, work, everywhere, item, pure=False) for item in items]
    try:
        while futures:
            yield futures.pop(0).result()
    finally:
        for future in futures:  # After an error, the rest would keep a shared cluster busy.
            future.release()


def _apply(work: Callable[[Any, Any], Any], shared: Shared, item: Any) -> Any:
    return work(shared.value, item)


@contextmanager
def connect(cluster: Any) -> Iterator[Any]:
    """A client for a scheduler's address, for "local" workers, or the client that was given."""
    try:
        import distributed
    except ImportError:
        raise SociolectError(NEEDS_DASK) from None
    with ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL + 1))
            address = stack.enter_context(_local_cluster()) if cluster == "local" else cluster
            client = stack.enter_context(_client(address))
        try:
            _check_machines(client)
            yield client
        except distributed.KilledWorker as error:
            raise SociolectError(
                "Several workers died on the same task, most likely for lack of memory. Give "
                "each worker more memory or fewer threads; their logs have the cause."
            ) from error
        except (distributed.CancelledError, distributed.comm.CommClosedError) as error:
            raise SociolectError(
                "The Dask scheduler went away, or cancelled the work. See its log, and run again."
            ) from error


@contextmanager
def _local_cluster() -> Iterator[Any]:
    """A process per core, on loopback, with no web pages and a private folder for the texts."""
    import dask
    import distributed

    with tempfile.TemporaryDirectory(prefix="sociolect-") as folder:
        settings = {
            "temporary-directory": folder,
            "distributed.scheduler.http.routes": [],
            "distributed.worker.http.routes": [],
            # These sample each process many times a second, only for the dashboard.
            "distributed.worker.profile.enabled": False,
            "distributed.admin.system-monitor.gil.enabled": False,
        }
        with (
            dask.config.set(settings),
            distributed.LocalCluster(
                n_workers=thread_count(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                worker_dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL + 1,
                preload=[_LEAVE_CTRL_C_TO_THE_CLIENT],
                env={JOBS_VARIABLE: "1", "POLARS_MAX_THREADS": "1"},
            ) as cluster,
        ):
            yield cluster


def _client(address: Any) -> Any:
    import distributed

    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SociolectError(
            f"No Dask scheduler answers at {address}. Give its address, such as "
            "tcp://HOST:8786, or local."
        ) from error


def _check_machines(client: Any) -> None:
    versions = client.get_versions(packages=["sociolect"])
    if not versions["workers"]:
        log.warning("The cluster has no workers yet. Waiting for one.")
    for name, machine in {"scheduler": versions["scheduler"], **versions["workers"]}.items():
        if (found := machine["packages"]["sociolect"]) != __version__:
            raise SociolectError(
                f"The cluster ({name}) has {f'sociolect {found}' if found else 'no sociolect'}. "
                f"Install sociolect {__version__} with its cluster extra on the scheduler and on "
                "every worker."
            )
