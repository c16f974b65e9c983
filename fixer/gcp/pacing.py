"""Find the rate that a quota allows, and keep to it."""

import math
import threading
from collections import deque

from fixer.base.clock import Clock
from fixer.gcp.errors import ApiError, Cause

SLOWEST = 1.0
"""Requests a second while a quota is spent: enough to notice that it is back."""


class Pacer:
    """Paces one API in one project. Unlimited until Google refuses, then as TCP does.

    A refusal cuts the rate to just under what was lately accepted, and it creeps up again by a tenth a second.
    A run of refusals, as when a minute's quota is spent, halves it again and again; it then regains its former
    level within seconds.
    """

    def __init__(self, clock: Clock, patience: float, fixed: float = math.inf) -> None:
        self._clock = clock
        self._patience = patience
        self._rate = self._level = fixed
        self._accepted: deque[float] = deque()
        self._next = -math.inf
        self._cuts = 0
        self._refused_since: float | None = None
        self._queue = threading.Lock()
        self._state = threading.Lock()

    @property
    def ticket(self) -> int:
        """Changes with every cut, so that requests already on their way do not cut the rate again."""
        return self._cuts

    def wait(self) -> None:
        if self._rate == math.inf:
            return
        with self._queue:
            now = self._clock.now()
            if (since := self._refused_since) is not None and now - since > self._patience:
                raise ApiError(Cause.REFUSED, f"the quota refused every request for {self._patience:g} s; try later")
            # A little credit makes up for oversleeping, which would otherwise lower high rates.
            self._next = max(self._next, now - 0.02)
            self._clock.sleep(self._next - now)
            self._next += 1 / self._rate

    def accepted(self) -> None:
        with self._state:
            self._accepted.append(self._forget())
            self._refused_since = None
            self._rate += 1 if self._rate < self._level else 0.1

    def refused(self, ticket: int) -> None:
        with self._state:
            if ticket != self._cuts:
                return
            self._cuts += 1
            now = self._forget()
            if self._refused_since is None:
                self._refused_since = now
                # The first refusal can overtake the replies to requests that were accepted before it.
                self._rate = self._level = 0.8 * min(self._rate, max(len(self._accepted), 25))
            else:
                self._rate /= 2
            self._rate = max(self._rate, SLOWEST)

    def _forget(self) -> float:
        now = self._clock.now()
        while self._accepted and self._accepted[0] < now - 1:
            self._accepted.popleft()
        return now
