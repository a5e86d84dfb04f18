"""Many jobs at once: on every core of this computer, or on a Dask cluster."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from closedloop.errors import InputError, RunFailed

Job = TypeVar("Job")
Answer = TypeVar("Answer")
CONNECT_S = 10
_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Inside this, `track`, `simulate` and the analyses work on the cluster at this address, if there is one.

    Its workers need the same closedloop, and must see the same files under the same paths.
    """
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A cluster needs the extra: install closedloop[dask], or run `uv sync --extra dask`."
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from error
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        client.close()


def is_on_cluster() -> bool:
    return _client.get() is not None


def each(work: Callable[[Job], Answer], jobs: Iterable[Job], apart: bool = False) -> Generator[Answer, None, None]:
    """The answers, in order. Work that holds Python's lock, or must not run in this process, is done `apart`."""
    jobs = list(jobs)
    if client := _client.get():
        futures = [client.submit(partial(work, job), pure=False) for job in jobs]
        while futures:
            yield futures.pop(0).result()
    elif apart:
        import joblib  # slow to import

        workers = joblib.Parallel(max(min(joblib.cpu_count(), len(jobs)), 2), return_as="generator")
        yield from workers(map(joblib.delayed(work), jobs))
    else:
        with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as threads:  # each job has one core
            yield from threads.map(work, jobs)


def attempt(work: Callable[[Job], Answer], job: Job) -> Answer | InputError | RunFailed:
    """So that one bad job does not end the rest."""
    try:
        return work(job)
    except (InputError, RunFailed) as error:
        return error
