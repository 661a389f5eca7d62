"""Which topics make a stereo pair."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hsm_stereo_ros.settings import StereoNodeSettings

from .camera import NamedTopics
from .survey import Survey, View, best, is_rect, shared_namespace, words_of

# What drivers call the left view, and then the right.
PARTNERS = {"left": "right", "Left": "Right", "LEFT": "RIGHT", "infra1": "infra2", "cam0": "cam1"}
MOST_FRAMES = 0.9  # Another form of the same pair with fewer than this share was throttled.


@dataclass(frozen=True)
class Pair:
    views: tuple[View, ...]  # left and right, or one with both
    infos: tuple[str, ...]  # none if a file gives the calibration
    has_baseline: bool  # Without one, they may be two lone cameras on either side of a vehicle.

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(view.topic for view in self.views)


def find_pairs(survey: Survey, views: Sequence[View], named: NamedTopics, settings: StereoNodeSettings) -> list[Pair]:
    """One for each rig that fits what the user named. A rig that is rectified already goes before a raw one."""
    views = list(dict.fromkeys([*views, *(survey.view(named[side]) for side in ("left", "right") if side in named)]))
    if settings.side_by_side:
        chosen: list[tuple[View, ...]] = [(view,) for view in views if named.get("left", view.topic) == view.topic]
        chosen = best(chosen, lambda one: one[0].size is not None and one[0].size[0] > 2 * one[0].size[1])
    elif "left" in named and "right" in named:
        chosen = [(survey.view(named["left"]), survey.view(named["right"]))]
    else:
        chosen = [
            (left, right)
            for left, right in [*named_as_pairs(views), *_calibrated_as_pairs(survey, views)]
            if (named.get("left", left.topic), named.get("right", right.topic)) == (left.topic, right.topic)
        ]
    pairs = [pair for each in dict.fromkeys(chosen) if (pair := _with_calibration(survey, each, named, settings))]
    rigs: dict[tuple[str, ...], list[Pair]] = {}
    by_name = named_as_pairs(views)
    for pair in best(pairs, lambda pair: (pair.has_baseline, pair.views in by_name)):
        rigs.setdefault((pair.views[0].frame_id, *_rig_namespace(pair)), []).append(pair)
    found = [_best_form(survey, forms, settings) for forms in rigs.values()]
    return best(found, lambda pair: not pair.infos or _is_named_rect(pair) or not survey.infos[pair.infos[0]].d.any())


def named_as_pairs(views: Sequence[View]) -> list[tuple[View, View]]:
    by_topic = {view.topic: view for view in views}
    return [(view, by_topic[name]) for view in views for name in _partners(view.topic, by_topic)]


def _partners(left: str, topics: Collection[str]) -> list[str]:
    """The word may stand twice, for one camera as in /left/left_image, or not, as in /left_arm/left/image."""
    changed_once = [
        left[: match.start()] + partner + left[match.end() :]
        for word, partner in PARTNERS.items()
        for match in re.finditer(word, left)
    ]
    changed_throughout = [left.replace(word, partner) for word, partner in PARTNERS.items() if word in left]
    return [name for name in changed_once if name in topics] or [name for name in changed_throughout if name in topics]


def _calibrated_as_pairs(survey: Survey, views: Sequence[View]) -> list[tuple[View, View]]:
    """Those that their names do not pair, but whose projections are of one rectified rig."""
    paired = {view for pair in named_as_pairs(views) for view in pair}
    projections = {
        view: survey.infos[info].p.reshape(3, 4)
        for view in views
        if view not in paired and (info := survey.own_info(view.topic) or survey.likeliest_info(view))
    }
    pairs = []
    for both in combinations(projections, 2):
        left, right = sorted(both, key=lambda view: -projections[view][0, 3])
        first, second = projections[left], projections[right]
        is_one_form = (left.size, left.is_deep, is_rect(left.name)) == (right.size, right.is_deep, is_rect(right.name))
        if is_one_form and first[0, 3] > second[0, 3] and first[1, 1] > 0 and np.allclose(first[1], second[1]):
            pairs.append((left, right))
    return best(pairs, lambda pair: -len(set(words_of(pair[0].topic)) ^ set(words_of(pair[1].topic))))


def _with_calibration(
    survey: Survey, views: tuple[View, ...], named: NamedTopics, settings: StereoNodeSettings
) -> Pair | None:
    if settings.calibration:
        return Pair(views, (), has_baseline=True)
    if len(views) == 1:
        both = [(left, right) for left in survey.infos for right in _partners(left, survey.infos)]
        found: Sequence[str | None] = both[0] if len(both) == 1 else (None, None)
    else:
        found = [survey.own_info(view.topic) for view in views]
        if None in found or found[0] == found[1]:
            found = [survey.likeliest_info(view) for view in views]
    left, right = named.get("left_info") or found[0], named.get("right_info") or found[1]
    if left not in survey.infos or right not in survey.infos or left == right:
        return None
    return Pair(views, (left, right), has_baseline=bool(survey.infos[left].p[3] != survey.infos[right].p[3]))


def _rig_namespace(pair: Pair) -> list[str]:
    return shared_namespace([view.name for view in pair.views])


def _is_named_rect(pair: Pair) -> bool:
    return is_rect("/".join(pair.views[0].name.strip("/").split("/")[len(_rig_namespace(pair)) :]))


def _best_form(survey: Survey, forms: list[Pair], settings: StereoNodeSettings) -> Pair:
    """Of one rig's raw, rectified, grey, colour and compressed topics. A calibration file is usually for the raw."""
    wants_raw = bool(settings.calibration) or settings.rectify == "always"
    counts = {pair: min(survey.bag.topics[topic].count for topic in pair.topics) for pair in forms}

    def merit(pair: Pair) -> tuple[int, ...]:
        left = pair.views[0]
        return (
            left.size is not None,
            counts[pair] >= MOST_FRAMES * max(counts.values()),
            _is_named_rect(pair) != wants_raw,
            not left.is_deep,
            left.size[0] if left.size else 0,
            left.is_colour,
            left.name == left.topic,  # Compression loses detail.
        )

    return max(forms, key=merit)
