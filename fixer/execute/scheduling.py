"""Decide which changes run side by side."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextvars import copy_context

from fixer.plan.model import Change

IN_FLIGHT = 1536
"""Changes under way at once. Most are waiting for an operation, which takes a thread but no connection."""

Lane = list[int]


def lanes_of(changes: Sequence[Change], indexes: Sequence[int]) -> list[Lane]:
    """Group changes that share a resource or need one another. A lane runs in order, so its changes never race."""
    leader: dict[str, str] = {}

    def find(name: str) -> str:
        while (above := leader.setdefault(name, name)) != name:
            leader[name], name = leader[above], above
        return name

    for index in indexes:
        for needed in changes[index].needs:
            leader[find(changes[needed].resource)] = find(changes[index].resource)
    lanes: dict[str, Lane] = {}
    for index in indexes:
        lanes.setdefault(find(changes[index].resource), []).append(index)
    return list(lanes.values())


class Pool:
    """Runs lanes on threads. The quota with the fewest under way goes next, so a throttled one hogs nothing."""

    def __init__(self, lanes: Sequence[Lane], quota_of: Callable[[Lane], object], work: Callable[[Lane], None]):
        self._work = work
        self._queues: dict[object, deque[Lane]] = {}
        for lane in lanes:
            self._queues.setdefault(quota_of(lane), deque()).append(lane)
        self._active: Counter[object] = Counter()
        self._lock = threading.Lock()
        self._crash: BaseException | None = None

    def run(self, size: int) -> None:
        threads: list[threading.Thread] = []
        while self._queues and len(threads) < size:
            thread = threading.Thread(target=copy_context().run, args=(self._serve,), daemon=True)
            try:
                thread.start()
            except RuntimeError:  # A container may allow fewer threads.
                break
            threads.append(thread)
        if not threads:
            self._serve()
        for thread in threads:
            thread.join()
        if self._crash:
            raise self._crash

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._queues:
                    return
                quota = min(self._queues, key=self._active.__getitem__)
                queue = self._queues.pop(quota)
                lane = queue.popleft()
                if queue:
                    self._queues[quota] = queue  # At the back, so that equals take turns.
                self._active[quota] += 1
            try:
                self._work(lane)
            except BaseException as error:
                with self._lock:
                    self._crash, self._queues = error, {}
            with self._lock:
                self._active[quota] -= 1
