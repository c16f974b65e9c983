"""Run blocking reads side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(work: Callable[[T], R], items: Iterable[T], limit: int = 32) -> list[R]:
    """`work` on every item, with the results in the items' order."""
    listed = list(items)
    if len(listed) < 2:
        return [work(item) for item in listed]
    context = copy_context()
    pool = ThreadPoolExecutor(limit)
    try:
        return list(pool.map(lambda item: context.copy().run(work, item), listed))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
