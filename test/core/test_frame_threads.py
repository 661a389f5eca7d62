import threading
from collections import defaultdict
from types import SimpleNamespace

from depth_core.runtime.frame_threads import FrameThreads
from depth_core.runtime.health import Health, Level
from depth_core.runtime.inputs import Capture
from depth_core.runtime.status import Status


class Steps:
    """Stands for a pipeline, its outputs and their outlet. A frame is a number, and a step runs what it is given."""

    topics = ()

    def __init__(self, **during):
        self.during = during
        self.threads = defaultdict(set)
        self.reached = {(step, frame): threading.Event() for step in ("process", "review") for frame in range(20)}
        self.sent, self.refusals = [], []
        self.health = Health()
        self._carrier = FrameThreads(None, self, self, self, self.health, self)

    def submit(self, frame, wait_for=None):
        self._carrier.submit(Capture(frame, f"settings {frame}", lambda _: self.step("decode", frame)))
        assert wait_for is None or self.reached[wait_for, frame].wait(60)

    def step(self, name, frame):
        self.threads[name].add(threading.current_thread().name)
        self.reached.get((name, frame), threading.Event()).set()
        self.during.get(f"{name}{frame}", int)()
        return frame

    def process(self, frame, settings, on_coarse):
        return SimpleNamespace(number=self.step("process", frame), settings=settings, density=1.0)

    def messages(self, frame, image, wanted, odometry):
        return [("topic", (self.step("messages", frame.number), frame.settings))]

    def review(self, frame, latency):
        self.step("review", frame.number)

    def status(self):
        return Status()

    def wanted(self):
        return ["topic"]

    def publish(self, topic, message):
        self.sent.append(message)

    def refuse(self, reason, error=None):
        self.refusals.append(reason)


def test_after_the_first_frame_the_three_steps_overlap_and_each_has_one_thread():
    all_three = threading.Barrier(3, timeout=60).wait
    steps = Steps(messages1=all_three, process2=all_three, decode3=all_three)
    for frame in (0, 1, 2):
        steps.submit(frame, wait_for="process")
    steps.submit(3, wait_for="review")
    assert [frame for frame, _ in steps.sent] in ([0, 1, 2, 3], [0, 1, 3]) and not steps.refusals
    owners = {"decode": "decoding", "process": "inference", "review": "inference", "messages": "publishing"}
    assert steps.threads == {step: {thread} for step, thread in owners.items()}


def test_only_the_newest_frame_follows_a_slow_one_and_it_brings_its_own_settings():
    decoded = threading.Event()
    steps = Steps(process0=lambda: decoded.wait(60))
    steps.submit(0, wait_for="process")
    slow_decoding, all_sent = threading.Event(), threading.Event()
    steps.during["decode1"] = lambda: (slow_decoding.set(), all_sent.wait(60))
    steps.during["decode19"] = decoded.set
    steps.submit(1)
    assert slow_decoding.wait(60)
    for frame in range(2, 20):
        steps.submit(frame)
    all_sent.set()
    assert steps.reached["review", 19].wait(60)
    assert [sent for sent in steps.sent if sent[0] != 1] == [(0, "settings 0"), (19, "settings 19")]
    assert int(steps.health.readings()["frames dropped"]) == 20 - len(steps.sent)


def test_a_first_frame_that_fails_does_not_hold_up_the_next():
    steps = Steps(messages0=lambda: 1 / 0)
    steps.submit(0, wait_for="process")
    steps.submit(1, wait_for="review")
    assert steps.sent == [(1, "settings 1")] and "ZeroDivisionError" in steps.refusals[0]


def test_a_frame_that_takes_long_is_reported(monkeypatch):
    health, clock = Health(), [100.0]
    monkeypatch.setattr("depth_core.runtime.health.time.monotonic", lambda: clock[0])
    with health.working():
        assert health.summary(2, is_wanted=True) == (Level.OK, "running")
        clock[0] += 3
        assert "being compiled" in health.summary(2, is_wanted=True)[1]
    health.report("drift", Status.of(warning="recalibrate"))
    assert health.summary(2, is_wanted=True) == (Level.WARN, "recalibrate")
