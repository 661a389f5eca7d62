"""pano-resnet50: the network of He et al. (CVPR Workshops 2022), with every convolution wrapping at the seam."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import imagenet_normalised, wrapped

from .heads import HEAD_STRIDE, Heads, PanoNetwork
from .layers import RingConv, enlarged
from .output_format import NormalClass

STEM_CHANNELS = 64
STAGE_CHANNELS = (256, 512, 1024, 2048)
STAGE_BLOCKS = (3, 4, 6, 3)
PYRAMID_CHANNELS = 256
DECODER_CHANNELS = 128
DETAIL_CHANNELS = 48
FULL_HEIGHT = 512
ATROUS_RATES = (6, 12, 18)  # DeepLab's, at 1/16 of a picture of `FULL_HEIGHT`
PLANE_CHANNELS = 4  # the centres' heat map, and the offset's x, y and z
CERTAIN = 20.0  # a logit
LEAST_RANGE = 0.01  # keeps its logarithm finite


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.layer = nn.Sequential(
            RingConv(inputs, narrow, 1),
            RingConv(narrow, narrow, 3, stride),
            RingConv(narrow, outputs, 1, activated=False),
        )
        self.shortcut = RingConv(inputs, outputs, 1, stride, activated=False) if inputs != outputs else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return F.relu(self.shortcut(maps) + self.layer(maps))


class ResNet50(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = RingConv(3, STEM_CHANNELS, 7, 2)
        self.stages = nn.ModuleList()
        inputs = STEM_CHANNELS
        for index, (outputs, blocks) in enumerate(zip(STAGE_CHANNELS, STAGE_BLOCKS, strict=True)):
            first = Bottleneck(inputs, outputs, stride=1 if index == 0 else 2)
            rest = [Bottleneck(outputs, outputs, stride=1) for _ in range(blocks - 1)]
            self.stages.append(nn.Sequential(first, *rest))
            inputs = outputs

    def forward(self, image: Tensor) -> list[Tensor]:
        """Features at 1/4, 1/8, 1/16 and 1/32."""
        features = [F.max_pool2d(wrapped(self.stem(image), 1), 3, 2, (1, 0))]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


class FeaturePyramid(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(RingConv(width, PYRAMID_CHANNELS, 1, activated=False) for width in STAGE_CHANNELS)
        self.smooth_quarter = RingConv(PYRAMID_CHANNELS, PYRAMID_CHANNELS)
        self.smooth_sixteenth = RingConv(PYRAMID_CHANNELS, PYRAMID_CHANNELS)

    def forward(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        coarsest = self.lateral[3](features[3])
        sixteenth = self.lateral[2](features[2]) + enlarged(coarsest, 2)
        eighth = self.lateral[1](features[1]) + enlarged(sixteenth, 2)
        quarter = self.lateral[0](features[0]) + enlarged(eighth, 2)
        return self.smooth_quarter(quarter), self.smooth_sixteenth(sixteenth)


class AtrousDecoder(nn.Module):
    """DeepLab's: atrous pyramid pooling at 1/16, joined with the detail at 1/4."""

    def __init__(self, outputs: int, rates: list[int]) -> None:
        super().__init__()
        self.branches = nn.ModuleList([RingConv(PYRAMID_CHANNELS, DECODER_CHANNELS, 1)])
        self.branches.extend(RingConv(PYRAMID_CHANNELS, DECODER_CHANNELS, dilation=rate) for rate in rates)
        self.whole_image = nn.Conv2d(PYRAMID_CHANNELS, DECODER_CHANNELS, 1)
        self.merge = RingConv((len(self.branches) + 1) * DECODER_CHANNELS, DECODER_CHANNELS, 1)
        self.detail = RingConv(PYRAMID_CHANNELS, DETAIL_CHANNELS, 1)
        self.refine = nn.Sequential(
            RingConv(DECODER_CHANNELS + DETAIL_CHANNELS, DECODER_CHANNELS),
            RingConv(DECODER_CHANNELS, DECODER_CHANNELS),
            nn.Conv2d(DECODER_CHANNELS, outputs, 1),
        )

    def forward(self, quarter: Tensor, sixteenth: Tensor) -> Tensor:
        branches = [branch(sixteenth) for branch in self.branches]
        whole = F.relu(self.whole_image(sixteenth.mean((2, 3), keepdim=True))).expand_as(branches[0])
        context = enlarged(self.merge(torch.cat([*branches, whole], 1)), 4)
        return self.refine(torch.cat([context, self.detail(quarter)], 1)).float()


class PanoResNet50(PanoNetwork):
    architecture = "pano-resnet50"

    def __init__(
        self, normal_head: bool = True, plane_head: bool = True, normalised: bool = True, height: int = FULL_HEIGHT
    ) -> None:
        super().__init__()
        if height not in (64, 128, 256, 512):
            raise TypeError(f"height must be 64, 128, 256 or 512, not {height}")
        self.normal_head = normal_head
        self.plane_head = plane_head
        self.normalised = normalised
        self.input_size = (height, 2 * height)
        self.backbone = ResNet50()
        self.pyramid = FeaturePyramid()
        rates = [math.ceil(rate * height / FULL_HEIGHT) for rate in ATROUS_RATES]
        self.decoders = nn.ModuleDict({"depth": AtrousDecoder(1, rates)})
        if normal_head:
            self.decoders["normal"] = AtrousDecoder(len(NormalClass), rates)
        if plane_head:
            self.decoders["plane"] = AtrousDecoder(PLANE_CHANNELS, rates)

    def forward(self, rgb: Tensor) -> Heads:
        """The paper has no confidence and no sky. A head that is off says "other", or "no plane"."""
        pyramid = self.pyramid(self.backbone(imagenet_normalised(rgb.permute(0, 3, 1, 2).float())))
        outputs = {name: decoder(*pyramid) for name, decoder in self.decoders.items()}
        yes = torch.full_like(outputs["depth"], CERTAIN)
        normal_class = outputs["normal"] if self.normal_head else torch.cat([-yes, -yes, yes], 1)
        plane = outputs["plane"] if self.plane_head else -yes.expand(-1, PLANE_CHANNELS, -1, -1)
        log_range = (F.softplus(enlarged(outputs["depth"], HEAD_STRIDE) + 1) + LEAST_RANGE).log()
        return Heads(
            log_range, certainty=yes, sky=-yes, normal_class=normal_class, centres=plane[:, :1], offsets=plane[:, 1:]
        )
