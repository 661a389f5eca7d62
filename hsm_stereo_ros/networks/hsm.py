"""hsm: the network of "Hierarchical Deep Stereo Matching on High-Resolution Images" (Yang et al., CVPR 2019)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import imagenet_normalised

from ..levels import Level, refinements
from .hsm_published import renamed
from .interface import StereoNetwork
from .resizing import rounded_up, shortfall

SIZE_STEP = 64  # the stride of the coarsest features. Image sides and the range are multiples of it.
BIN_PIXELS = (64, 32, 16, 16)  # the disparity that one bin of each decoder's output stands for
COARSE_DECODERS = 2  # that the coarse level runs; each finer level runs one more
POOLING_GRIDS = 4
LEAKY_SLOPE = 0.1
INITIAL_SCORE_DEVIATION = 0.005  # Larger scores would saturate the softmax, and stall the first epochs.


def conv2d(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, activated: bool = True) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    layers = nn.Sequential(convolution, nn.BatchNorm2d(outputs))
    if activated:
        layers.append(nn.LeakyReLU(LEAKY_SLOPE, inplace=True))
    return layers


def conv3d(outputs: int = 32, kernel: int = 3, depth_stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv3d(32, outputs, kernel, (depth_stride, 1, 1), kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs))


class Residual(nn.Module):
    def __init__(self, first: nn.Module, second: nn.Module, shortcut: nn.Module, volume: bool) -> None:
        super().__init__()
        self.first = first
        self.second = second
        self.shortcut = shortcut
        self.activation = nn.ReLU(inplace=True) if volume else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return self.activation(self.shortcut(maps) + self.second(self.activation(self.first(maps))))


class PyramidPooling(nn.Module):
    """Mixes in averages over four grids: the paper's spatial pooling on a feature map, its volumetric on a volume."""

    def __init__(self, paths: list[nn.Module], volume: bool) -> None:
        super().__init__()
        self.paths = nn.ModuleList(paths)
        self.volume = volume

    def forward(self, maps: Tensor, size: Sequence[int]) -> Tensor:
        """The grids follow from `size`, which is that of `maps` unless a small example is being traced."""
        grids = np.linspace(1, max(min(size) // 2, 1), POOLING_GRIDS, dtype=int).tolist()
        if not self.volume:
            grids.reverse()
        pool = F.avg_pool3d if self.volume else F.avg_pool2d
        mode = "trilinear" if self.volume else "bilinear"
        padding = []
        for wanted, actual in zip(size[::-1], maps.shape[::-1], strict=False):  # `F.pad` takes the last axis first.
            padding += [0, wanted - actual]
        padded = F.pad(maps, padding)
        mixed = maps
        for path, cells in zip(self.paths, grids, strict=True):
            means = pool(padded, [side // cells for side in size])
            mixed = mixed + F.interpolate(path(means), maps.shape[2:], mode=mode) / POOLING_GRIDS
        return F.relu(mixed / 2)


class Features(nn.Module):
    """An encoder and a decoder with skip connections, for each view alone."""

    def __init__(self, pooling: bool) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv2d(3, 16, stride=2), conv2d(16, 16), conv2d(16, 32), nn.MaxPool2d(3, 2, 1))
        self.down = nn.ModuleList(
            Residual(
                conv2d(narrow, wide, 3, 2),
                conv2d(wide, wide, activated=False),
                conv2d(narrow, wide, 1, 2, activated=False),
                volume=False,
            )
            for narrow, wide in ((32, 64), (64, 128), (128, 128), (128, 128))
        )
        self.pooling: PyramidPooling | None = None
        if pooling:
            self.pooling = PyramidPooling([conv2d(128, 128, 1) for _ in range(POOLING_GRIDS)], volume=False)
        self.up = nn.ModuleList(conv2d(128, 64) for _ in range(3))
        self.merge = nn.ModuleList([conv2d(192, 128), conv2d(192, 128), conv2d(128, 64)])
        self.project = nn.ModuleList([conv2d(128, 32, 1), conv2d(128, 16, 1), conv2d(128, 16, 1), conv2d(64, 16, 1)])

    def forward(self, images: Tensor, scales: int, cells: Sequence[int]) -> list[Tensor]:
        """The first `scales` of the features at 1/64, 1/32, 1/16 and 1/8. The coarsest has so many `cells`."""
        skips = [self.stem(images)]
        for block in self.down:
            skips.append(block(skips[-1]))
        coarsest = skips.pop()
        pyramid = [self.pooling(coarsest, cells) if self.pooling else coarsest]
        for index in range(scales - 1):
            enlarged = self.up[index](F.interpolate(pyramid[-1], scale_factor=2.0))
            pyramid.append(self.merge[index](torch.cat([skips.pop(), enlarged], 1)))
        return [self.project[index](maps) for index, maps in enumerate(pyramid)]


class Decoder(nn.Module):
    """Filters the cost volume of one scale. `score` reads the result, and `up` hands it to the next finer scale."""

    def __init__(self, pooling: bool, last: bool = False) -> None:
        super().__init__()
        self.blocks = nn.Sequential()
        if last:  # It has one block fewer, and its first halves the number of bins.
            shortened = Residual(conv3d(depth_stride=2), conv3d(), conv3d(kernel=1, depth_stride=2), volume=True)
            self.blocks.append(shortened)
        for _ in range(4 if last else 6):
            self.blocks.append(Residual(conv3d(), conv3d(), nn.Identity(), volume=True))
        self.pooling: PyramidPooling | None = None
        if pooling:
            self.pooling = PyramidPooling([conv3d(kernel=1) for _ in range(POOLING_GRIDS)], volume=True)
        self.score = nn.Sequential(conv3d(), nn.ReLU(inplace=True), nn.Conv3d(32, 1, 3, padding=1))
        self.up: nn.Module = nn.Identity()
        if not last:
            self.up = nn.Sequential(nn.Upsample(scale_factor=2, mode="trilinear"), conv3d(16), nn.ReLU(inplace=True))

    def forward(self, volume: Tensor, size: Sequence[int]) -> Tensor:
        volume = self.blocks(volume)
        return self.pooling(volume, size) if self.pooling else volume


def difference_volume(left: Tensor, right: Tensor, bins: int) -> Tensor:
    """|left - right| at each shift, and zero where the right view ends."""
    width = left.shape[3]
    padded = F.pad(right, (bins - 1, 0))
    shifted = torch.stack([padded[..., bins - 1 - shift : bins - 1 - shift + width] for shift in range(bins)], 2)
    seen = torch.arange(width, device=left.device) >= torch.arange(bins, device=left.device).view(-1, 1, 1)
    return (left.unsqueeze(2) - shifted).abs() * seen


def soft_argmin(scores: Tensor, bin_pixels: int) -> Tensor:
    shifts = bin_pixels * torch.arange(scores.shape[1], device=scores.device).view(-1, 1, 1)
    return (scores.softmax(1) * shifts).sum(1, keepdim=True)


def interpolated_rows(maps: Tensor, factor: int) -> Iterator[Tensor]:
    """Of `maps` enlarged linearly to `factor` times the rows: rows 0, `factor`, ..., then rows 1, `factor` + 1, ..."""
    padded = F.pad(maps, (0, 0, 1, 1), mode="replicate")
    above, below = padded[..., :-2, :], padded[..., 2:, :]
    for phase in range(factor):
        offset = (phase + 0.5) / factor - 0.5
        yield maps + abs(offset) * ((below if offset > 0 else above) - maps)


@dataclass(frozen=True)
class HsmPlan:
    search: int  # pixels of disparity
    decoders: int  # how many run, from the coarsest
    cells: tuple[int, int]  # at 1/64. The pooling grids follow from them, so such sizes are traced apart.


class Hsm(StereoNetwork[HsmPlan]):
    architecture = "hsm"

    def __init__(self, feature_pooling: bool = True, volume_pooling: bool = True) -> None:
        super().__init__()
        self.features = Features(feature_pooling)
        self.decoders = nn.ModuleList(
            [
                Decoder(volume_pooling),
                Decoder(volume_pooling),
                Decoder(pooling=False),
                Decoder(pooling=False, last=True),
            ]
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Conv3d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")
        for decoder in self.decoders:
            nn.init.normal_(decoder.get_parameter("score.2.weight"), std=INITIAL_SCORE_DEVIATION)

    def load_state_dict(
        self, state_dict: Mapping[str, Tensor], strict: bool = True, assign: bool = False
    ) -> tuple[list[str], list[str]]:
        """Also takes the authors' names for the tensors."""
        return super().load_state_dict(renamed(state_dict), strict, assign)

    def forward(self, left: Tensor, right: Tensor, search: int) -> list[Tensor]:
        """All four full-size disparities, coarsest first, from B×3×H×W views from 0 to 255."""
        plan = self.plan(search, "fine", left.shape[2:])
        volumes = self._volumes(imagenet_normalised(left), imagenet_normalised(right), plan)
        size = (search // BIN_PIXELS[-1], *left.shape[2:])
        return [soft_argmin(self._scores(index, volume, size), BIN_PIXELS[-1]) for index, volume in enumerate(volumes)]

    def plan(self, span: int, level: Level, size: Sequence[int]) -> HsmPlan:
        rows, columns = (rounded_up(side, SIZE_STEP) // SIZE_STEP for side in size[:2])
        return HsmPlan(rounded_up(span, SIZE_STEP), COARSE_DECODERS + refinements(level), (rows, columns))

    def match(self, left: Tensor, right: Tensor, plan: HsmPlan) -> tuple[Tensor, Tensor]:
        """Disparity, and a confidence that is 0.5 at the entropy of 1 where the authors cut."""
        height, width = left.shape[2:]
        above, beside = (shortfall(side, SIZE_STEP) for side in (height, width))
        left, right = (F.pad(imagenet_normalised(view), (0, beside, above, 0)) for view in (left, right))
        volume = self._volumes(left, right, plan)[-1]
        index = plan.decoders - 1
        bin_pixels = BIN_PIXELS[index]
        scores = self._scores(index, volume, (plan.search // bin_pixels, volume.shape[3], width + beside))
        answers = []
        # All the full-size scores at once would take gigabytes.
        for rows in interpolated_rows(scores, SIZE_STEP // 2**index):
            entropy = -(rows.softmax(1) * rows.log_softmax(1)).sum(1, keepdim=True)
            disparity = soft_argmin(rows, bin_pixels)
            confidence = (-np.log(2) * entropy).exp()
            answers.append(torch.cat([disparity, confidence], 1))
        maps = torch.stack(answers, 3).flatten(2, 3)[..., above:, :width]
        return maps[:, :1], maps[:, 1:]

    def _volumes(self, left: Tensor, right: Tensor, plan: HsmPlan) -> list[Tensor]:
        """Each decoder's filtered volume, coarsest first."""
        pyramid = self.features(torch.cat([left, right]), plan.decoders, plan.cells)
        volumes: list[Tensor] = []
        for index, maps in enumerate(pyramid):
            size = [side * 2**index for side in (plan.search // SIZE_STEP, *plan.cells)]
            volume = difference_volume(maps[: len(left)], maps[len(left) :], bins=size[0])
            if volumes:
                from_coarser = self.decoders[index - 1].get_submodule("up")(volumes[-1])
                volume = torch.cat([from_coarser, volume], 1)
            volumes.append(self.decoders[index](volume, size))
        return volumes

    def _scores(self, index: int, volume: Tensor, size: tuple[int, ...]) -> Tensor:
        """One decoder's logits, interpolated to `size`: bins, height and width."""
        scores = self.decoders[index].get_submodule("score")(volume).float()
        if scores.shape[2] != size[0]:
            scores = F.interpolate(scores, (size[0], *scores.shape[3:]), mode="trilinear")
        return F.interpolate(scores[:, 0], size[1:], mode="bilinear")
