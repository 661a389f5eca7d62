import threading

from pytest import approx

from depth_core.conveyor import Conveyor
from depth_core.health import Health, Level
from hsm_stereo_ros.deadline import Pace, Rung, rungs_below

FINEST = Rung("fine", 1)


def test_the_ladder_never_goes_above_what_was_asked():
    assert [str(rung) for rung in rungs_below(Rung("medium", 0.5))] == [
        "medium at scale 0.5",
        "medium at scale 0.25",
        "coarse at scale 0.25",
    ]
    assert rungs_below(Rung("coarse", 0.25)) == [("coarse", 0.25)] and rungs_below(FINEST)[0] == FINEST


def test_it_yields_to_load_at_once_and_returns_when_that_ends():
    pace = Pace(rungs_below(FINEST))
    assert pace.choose(0.2) == ("coarse", 0.25)  # Nothing else is compiled yet.
    pace.costs = dict(zip(pace.rungs, [0.13, 0.08, 0.035, 0.022, 0.01, 0.007, 0.005], strict=True))
    chosen, latencies = [], []
    for load in [1] * 5 + [4] * 10 + [1] * 6:
        chosen.append(pace.choose(0.2))
        latencies.append(0.02 + load * pace.costs[chosen[-1]])
        pace.observe(chosen[-1], latencies[-1] - 0.02, latencies[-1])
    assert chosen[4] == chosen[-1] == FINEST and set(chosen[6:15]) == {("fine", 0.5)}
    assert [latency for latency in latencies if latency > 0.2] == approx([0.54])


class Meeting:
    """A pipeline and an outlet whose three steps each wait until all three are under way."""

    def __init__(self):
        self.met, self.sent = threading.Barrier(3, timeout=30), []
        self.started = {frame: threading.Event() for frame in (0, 1, 2, "last")}
        self.density = 1.0

    def decode(self, frame):
        if frame == 3:
            self.met.wait()
        return frame

    def early_messages(self, *_):
        return None

    def estimate(self, frame):
        self.started.get(frame, threading.Event()).set()
        if frame == 2:
            self.met.wait()
        return self

    def messages(self, _, frame, wanted):
        return [(wanted[0], frame)]

    def wanted(self):
        return ["topic"]

    def publish(self, _, frame):
        if frame == 1:
            self.met.wait()
        self.sent.append(frame)

    def review(self, _, frame, latency):
        if frame == 3:
            self.started["last"].set()


def test_after_the_first_frame_the_three_steps_overlap_and_keep_their_order():
    meeting = Meeting()
    conveyor = Conveyor(meeting, Health(), meeting)
    for frame, awaited in ((0, 0), (1, 1), (2, 2), (3, "last")):
        conveyor.submit(frame)
        assert meeting.started[awaited].wait(30)
    assert meeting.sent in ([0, 1, 2, 3], [0, 1, 3])


def test_a_frame_that_takes_long_is_reported(monkeypatch):
    health, clock = Health(), [100.0]
    monkeypatch.setattr("depth_core.health.time.monotonic", lambda: clock[0])
    with health.working():
        assert health.status(2, True, []) == (Level.OK, "running")
        clock[0] += 3
        assert "being compiled" in health.status(2, True, [])[1]
    assert health.status(2, True, ["", "recalibrate"]) == (Level.WARN, "recalibrate")
