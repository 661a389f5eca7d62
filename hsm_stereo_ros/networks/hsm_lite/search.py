"""hsm-lite's first stage, which weighs every shift at an eighth of the size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import ConvexUpsampling

from .cost_volume import DESCRIPTOR_CHANNELS, GROUPS, best_peak, correlation_volume, occlusion_claims
from .cues import SHAPE_CUES, extremes, shape_cues
from .domain_transform import EdgeAwareBlur
from .layers import conv, conv3d, unit_length
from .stages import Estimate, Guess, Pair

SEARCH_STRIDE = 8  # pixels to a cell, and to a bin of disparity
CONTEXT_CHANNELS = 32
SCORE_GAIN = 4  # from the last layer's outputs to logits
SCORE_CUE_UNIT = 8  # logits to one unit of the cue that tells how good the match is
MATCH_CUES = 3  # the claims of nearer surfaces, those of farther ones, and the score
CUE_REACH = 2  # cells
INITIAL_RESISTANCE_TERM = 0.7  # The probabilities are hardly blurred when training begins.
UNBLURRED_WEIGHT = 0.05  # of a cell's own probabilities, beside 1 for the blurred ones
LEAST_PROBABILITY = 1e-7  # keeps the logarithm finite


class Search(nn.Module):
    """A 3-D hourglass scores the correlations. The scores are then checked for visibility, and spread into gaps."""

    def __init__(self) -> None:
        super().__init__()
        # A number in a name is the stride, in pixels, of what the layer gives.
        self.describe = nn.Conv2d(48, DESCRIPTOR_CHANNELS, 1)
        self.gate8 = nn.Conv2d(48, 8, 1)
        self.gate16 = nn.Conv2d(48, 16, 1)
        self.down16 = nn.Sequential(conv3d(GROUPS, 16, 2, 2), conv3d(16, 16))
        self.down32 = nn.Sequential(conv3d(16, 32, 2, 2), conv3d(32, 32))
        self.widen32 = nn.Sequential(conv3d(32, 32, dilation=2), conv3d(32, 32))
        self.up16 = nn.ConvTranspose3d(32, 16, 2, 2)
        self.up8 = nn.ConvTranspose3d(16, 8, 2, 2)
        self.blur16 = EdgeAwareBlur(48)
        self.mix16 = conv3d(16, 16)
        self.direct = nn.Conv3d(GROUPS, 8, (1, 3, 3), padding=(0, 1, 1))  # the skip connection past the hourglass
        self.score = nn.Conv3d(8, 3, 1)
        # `look` encodes the image and the first peak, as the guide for `blur8`.
        self.look = nn.Sequential(
            conv(48 + SHAPE_CUES + MATCH_CUES, CONTEXT_CHANNELS, 1), conv(CONTEXT_CHANNELS, CONTEXT_CHANNELS)
        )
        self.blur8 = EdgeAwareBlur(CONTEXT_CHANNELS)
        self.blur8.start_from(INITIAL_RESISTANCE_TERM)
        self.context = conv(CONTEXT_CHANNELS + SHAPE_CUES + 1, CONTEXT_CHANNELS)
        self.certainty = nn.Conv2d(CONTEXT_CHANNELS, 1, 1)
        self.upsample = ConvexUpsampling(CONTEXT_CHANNELS)

    def forward(self, eighth: Pair, guide16: Tensor, bins: int) -> tuple[Estimate, Guess]:
        """The best peak, and its rival: the second best, for what is thinner than a cell."""
        scores, if_occluded, if_occluding = self._scores(eighth, guide16, bins)
        occluded, occluding = occlusion_claims(scores.softmax(1))
        probabilities = (scores + if_occluded * occluded + if_occluding * occluding).softmax(1)
        shifts = torch.arange(bins, device=scores.device, dtype=scores.dtype).view(1, -1, 1, 1)

        unblurred = best_peak(probabilities.detach(), shifts)
        match_cues = [
            (probabilities.detach() * per_bin).sum(1, keepdim=True)
            for per_bin in (occluded, occluding, scores / SCORE_CUE_UNIT)
        ]
        shape = shape_cues(unblurred.disparity, unblurred.probability, *extremes(unblurred.disparity, CUE_REACH))
        blur_guide = self.look(torch.cat([eighth.left, *shape, *match_cues], 1))
        blurred = self.blur8(probabilities, blur_guide).float()
        probabilities = (blurred + UNBLURRED_WEIGHT * probabilities) / (1 + UNBLURRED_WEIGHT)

        best = best_peak(probabilities, shifts)
        rival = best_peak(best.remainder.detach(), shifts)
        chosen = best.disparity.detach()
        shape = shape_cues(chosen, best.probability.detach(), *extremes(chosen, CUE_REACH))
        moved_by_blur = (unblurred.disparity - chosen).clamp(-1, 1)
        context = self.context(torch.cat([blur_guide, *shape, moved_by_blur], 1))
        estimate = Estimate(
            certainty=self.certainty(context).float(),
            disparity=2 * self.upsample(best.disparity, context),
            chosen=best.disparity,
            scores=(probabilities + LEAST_PROBABILITY).log(),
            candidates=shifts,
            hidden=context,
        )
        return estimate, Guess(rival.disparity, rival.probability)

    def _scores(self, eighth: Pair, guide16: Tensor, bins: int) -> tuple[Tensor, ...]:
        """Three B×bins×H×W maps: each match's logit, and what it gains by being occluded, and by occluding."""
        left, right = (unit_length(self.describe(view), 1) for view in eighth)
        volume = correlation_volume(left, right, bins)
        middle = self.down16(volume) * self.gate16(guide16).sigmoid().unsqueeze(2)
        bottom = self.down32(middle)
        middle = middle + self.up16(bottom + self.widen32(bottom))
        blurred = self.blur16(middle.flatten(1, 2), guide16).unflatten(1, (16, bins // 2))
        middle = self.mix16(middle + blurred)
        merged = F.relu(self.up8(middle) + self.direct(volume)) * self.gate8(eighth.left).sigmoid().unsqueeze(2)
        return (SCORE_GAIN * self.score(merged).float()).flatten(1, 2).split(bins, 1)
