from pytest import approx

from hsm_stereo_ros.deadline import LatencyModel, Quality, qualities_up_to

FINEST = Quality("fine", 1)


def test_the_choice_never_goes_above_what_was_asked():
    assert [str(quality) for quality in qualities_up_to(Quality("medium", 0.5))] == [
        "medium at scale 0.5",
        "medium at scale 0.25",
        "coarse at scale 0.25",
    ]
    assert qualities_up_to(Quality("coarse", 0.25)) == [("coarse", 0.25)] and qualities_up_to(FINEST)[0] == FINEST


def test_it_yields_to_load_at_once_and_returns_when_that_ends():
    model = LatencyModel(qualities_up_to(FINEST))
    assert model.choose(0.2) == ("coarse", 0.25)  # Nothing else is compiled yet.
    model.costs = dict(zip(model.qualities, [0.13, 0.08, 0.035, 0.022, 0.01, 0.007, 0.005], strict=True))
    chosen, latencies = [], []
    for load in [1] * 5 + [4] * 10 + [1] * 6:
        chosen.append(model.choose(0.2))
        latencies.append(0.02 + load * model.costs[chosen[-1]])
        model.observe(chosen[-1], latencies[-1] - 0.02, latencies[-1])
    assert chosen[4] == chosen[-1] == FINEST and set(chosen[6:15]) == {("fine", 0.5)}
    assert [latency for latency in latencies if latency > 0.2] == approx([0.54])
