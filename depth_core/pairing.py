"""Pairs left and right images by stamp."""

from collections.abc import Callable
from typing import Protocol

from .messages import Message, stamp_of

Pair = tuple[Message, Message]


class Matcher(Protocol):
    """The part of a `message_filters` synchroniser that pairing uses."""

    queues: list[dict[int, Message]]

    def add(self, message: Message, queue: dict[int, Message], side: int, /) -> None: ...


MatcherFactory = Callable[[int, float, Callable[[Message, Message], None]], Matcher]


class StampMatcher:
    """Matches as `message_filters` does. A tolerance of 0 seconds asks for equal stamps."""

    def __init__(self, queue_size: int, tolerance: float, on_pair: Callable[[Message, Message], None]) -> None:
        self.queues: list[dict[int, Message]] = [{}, {}]
        self._queue_size, self._tolerance, self._on_pair = queue_size, max(round(tolerance * 1e9), 1), on_pair

    def add(self, message: Message, queue: dict[int, Message], side: int, /) -> None:
        stamp, others = stamp_of(message), self.queues[1 - side]
        queue[stamp] = message
        if len(queue) > self._queue_size:
            del queue[min(queue)]
        nearest = min(others, key=lambda other: abs(other - stamp), default=None)
        if nearest is not None and abs(nearest - stamp) < self._tolerance:
            pair = queue.pop(stamp), others.pop(nearest)
            self._on_pair(*(pair[::-1] if side else pair))


class Pairer:
    """Gives pairs in order, and keeps doing so when a bag loops."""

    def __init__(self, matcher: MatcherFactory, queue_size: int, tolerance: float) -> None:
        self._matched: list[Pair] = []
        self._matcher = matcher(queue_size, tolerance, lambda left, right: self._matched.append((left, right)))
        self._newest = [0, 0]
        self.skew: float | None = None  # seconds from the left stamp to the right, in the closest recent candidates

    def add(self, side: int, message: Message) -> Pair | None:
        """`side` is 0 for left and 1 for right."""
        stamp, queues = stamp_of(message), self._matcher.queues
        if stamp < self._newest[side]:  # Stale, later stamps would crowd every new one out of the queue.
            queues[side].clear()
        self._newest[side] = stamp
        lefts, rights = ([*queue, stamp] if index == side else queue for index, queue in enumerate(queues))
        if gaps := [right - left for left in lefts for right in rights]:
            self.skew = min(gaps, key=abs) / 1e9
        self._matcher.add(message, queues[side], side)
        if not self._matched:
            return None
        pair = self._matched.pop()
        for queue, member in zip(queues, pair, strict=True):
            for older in [queued for queued in queue if queued < stamp_of(member)]:
                del queue[older]
        return pair
