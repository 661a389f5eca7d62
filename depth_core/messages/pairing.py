"""Pairs left and right images by stamp."""

import math
from collections import deque
from collections.abc import Callable, Collection
from itertools import pairwise
from statistics import median_low

from .types import Message, stamp_of

Pair = tuple[Message, Message]
# Finds an image's partner among the other camera's, and gives its stamp. A tolerance of 0 s asks for an equal stamp.
Matcher = Callable[[Message, Collection[Message], float], int | None]

# Images with no stamps are of one moment only if they arrive together.
TOGETHER_SHARE = 0.4  # of the time between two frames
TOGETHER_AT_FIRST = 25_000_000  # nanoseconds, until that time is known
RECENT_ARRIVALS = 6
NEAREST_AT_FIRST = 0.005  # seconds within which two stamps are each other's nearest, at any usual frame rate


def nearest_stamp(image: Message, candidates: Collection[Message], tolerance: float) -> int | None:
    """Matches as `message_filters` does."""
    stamp = stamp_of(image)
    nearest = min(map(stamp_of, candidates), key=lambda other: abs(other - stamp), default=None)
    if nearest is not None and abs(nearest - stamp) < max(round(tolerance * 1e9), 1):
        return nearest
    return None


class Pairer:
    """Gives pairs in order, and keeps doing so when a bag loops. Side 0 is left, and 1 is right."""

    def __init__(self, matcher: Matcher, queue_size: int, tolerance: float) -> None:
        """An infinite tolerance pairs each image with the other camera's nearest, however far that is."""
        self._matcher = matcher
        self._queue_size = queue_size
        self._tolerance = tolerance
        self._waiting: list[dict[int, Message]] = [{}, {}]  # for each side, by stamp
        self._newest = [0, 0]
        self._arrivals: list[deque[int]] = [deque(maxlen=RECENT_ARRIVALS) for _ in range(2)]
        self._periods: deque[int] = deque(maxlen=RECENT_ARRIVALS)  # between one camera's stamps
        self.skew: float | None = None  # seconds from the left stamp to the right, in the closest recent candidates

    def add(self, side: int, image: Message, arrival: int) -> Pair | None:
        """`arrival` is in nanoseconds, on any one clock."""
        stamp = stamp_of(image)
        own, others = self._waiting[side], self._waiting[1 - side]
        self._arrivals[side].append(arrival)
        if stamp == 0 and others and not self._arrived_together():
            others.clear()
        if stamp < self._newest[side]:  # Stale, later stamps would crowd every new one out of the queue.
            own.clear()
        if 0 < self._newest[side] < stamp:
            self._periods.append(stamp - self._newest[side])
        self._newest[side] = stamp
        own[stamp] = image
        self._measure_skew()
        if len(own) > self._queue_size:
            del own[min(own)]

        # Without a limit, an earlier image may have been waiting only for the period to be known.
        for candidate in reversed(own.values()) if math.isinf(self._tolerance) else [image]:
            partner = self._matcher(candidate, others.values(), self._reach())
            if partner is not None:
                return self._taken(side, candidate, others[partner])
        return None

    def _reach(self) -> float:
        """In seconds. Beyond half a period, a nearer image is still to come, or was lost."""
        if not math.isinf(self._tolerance):
            return self._tolerance
        return (min(self._periods) / 2 + 1) / 1e9 if self._periods else NEAREST_AT_FIRST

    def _taken(self, side: int, image: Message, partner: Message) -> Pair:
        pair = (image, partner) if side == 0 else (partner, image)
        # What is older has been overtaken, and would be published out of order.
        self._waiting = [
            {later: waiting for later, waiting in queue.items() if later > stamp_of(member)}
            for queue, member in zip(self._waiting, pair, strict=True)
        ]
        return pair

    def _arrived_together(self) -> bool:
        periods = [later - earlier for times in self._arrivals for earlier, later in pairwise(times)]
        # One period alone may span a lost frame.
        longest = TOGETHER_SHARE * median_low(periods) if len(periods) > 1 else TOGETHER_AT_FIRST
        left, right = (times[-1] for times in self._arrivals)
        return abs(left - right) <= longest

    def _measure_skew(self) -> None:
        lefts, rights = self._waiting
        if gaps := [right - left for left in lefts for right in rights]:
            self.skew = min(gaps, key=abs) / 1e9
