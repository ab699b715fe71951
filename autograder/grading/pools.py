"""Where jobs run: on this machine's cores, or on a Dask cluster."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from autograder.grading import jobs
from autograder.record.results import Outcomes
from trainlab.errors import TrainlabError

CGROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Pool:
    submit: Callable[[jobs.Job], Future[Outcomes]]
    size: Callable[[], int]  # how many jobs can run at once, just now


@contextmanager
def local(size: int) -> Iterator[Pool]:
    """Threads are enough: each one mostly waits for its student's process."""
    executor = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda job: executor.submit(jobs.run, job), lambda: size)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise TrainlabError(
            "A cluster needs Trainlab's `cluster` extra. In a clone: python3 install.py cluster"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise TrainlabError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False, retries=2)
        yield Pool(partial(executor.submit, jobs.run), lambda: sum(client.nthreads().values()) or 1)


def capacity(memory_mb: int, cgroups: Path = CGROUPS) -> int:
    """How many jobs fit in the cores and the memory that this process really has."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores: float = len(affinity(0)) if affinity else os.cpu_count() or 1
    memory = psutil.virtual_memory().available

    def numbers(*files: Path) -> list[int]:
        with suppress(OSError, ValueError):  # missing, or "max"
            return [int(word) for file in files for word in file.read_text().split()]
        return []

    own = cgroups
    with suppress(OSError):
        own /= Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    for group in {cgroups, own, *(p for p in own.parents if cgroups in p.parents)}:
        old_style = numbers(group / "cpu/cpu.cfs_quota_us", group / "cpu/cpu.cfs_period_us")
        quota, period = numbers(group / "cpu.max") or old_style or (-1, 1)
        cores = min(cores, quota / period) if quota > 0 else cores
        limits = numbers(group / "memory.max") or numbers(group / "memory/memory.limit_in_bytes")
        memory = min([memory, *limits])
    return max(1, min(math.ceil(cores), memory // (memory_mb * 2**20)))
