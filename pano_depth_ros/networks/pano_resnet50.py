"""pano-resnet50: the network of He et al. (CVPR Workshops 2022), with every convolution wrapping at the seam."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from depth_core.inference.layers import imagenet_normalised, wrapped

from .heads import HEAD_STRIDE, Heads, PanoNetwork, RingConv, enlarged

WIDTHS = (256, 512, 1024, 2048)
DEPTHS = (3, 4, 6, 3)
PYRAMID, DECODER = 256, 128
RATES = (6, 12, 18)  # DeepLab's, at 1/16 of a picture 512 high
CERTAIN = 20.0  # a logit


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
        self.stem = RingConv(3, 64, 7, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                Bottleneck(inputs, width, 1 if inputs == 64 else 2),
                *(Bottleneck(width, width, 1) for _ in range(depth - 1)),
            )
            for inputs, width, depth in zip((64, *WIDTHS), WIDTHS, DEPTHS, strict=False)
        )

    def forward(self, image: Tensor) -> list[Tensor]:
        """Features at 1/4, 1/8, 1/16 and 1/32."""
        features = [F.max_pool2d(wrapped(self.stem(image), 1), 3, 2, (1, 0))]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


class FeaturePyramid(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(RingConv(width, PYRAMID, 1, activated=False) for width in WIDTHS)
        self.smooth_quarter, self.smooth_sixteenth = RingConv(PYRAMID, PYRAMID), RingConv(PYRAMID, PYRAMID)

    def forward(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        merged = [self.lateral[3](features[3])]
        for index in (2, 1, 0):
            merged.append(self.lateral[index](features[index]) + enlarged(merged[-1], 2))
        return self.smooth_quarter(merged[3]), self.smooth_sixteenth(merged[1])


class AtrousDecoder(nn.Module):
    """DeepLab's: atrous pyramid pooling at 1/16, joined with the detail at 1/4."""

    def __init__(self, outputs: int, rates: list[int]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            [RingConv(PYRAMID, DECODER, 1), *(RingConv(PYRAMID, DECODER, dilation=rate) for rate in rates)]
        )
        self.whole_image = nn.Conv2d(PYRAMID, DECODER, 1)
        self.merge, self.detail = RingConv(5 * DECODER, DECODER, 1), RingConv(PYRAMID, 48, 1)
        self.refine = nn.Sequential(
            RingConv(DECODER + 48, DECODER), RingConv(DECODER, DECODER), nn.Conv2d(DECODER, outputs, 1)
        )

    def forward(self, quarter: Tensor, sixteenth: Tensor) -> Tensor:
        branches = [branch(sixteenth) for branch in self.branches]
        whole = F.relu(self.whole_image(sixteenth.mean((2, 3), keepdim=True))).expand_as(branches[0])
        context = enlarged(self.merge(torch.cat([*branches, whole], 1)), 4)
        return self.refine(torch.cat([context, self.detail(quarter)], 1)).float()


class PanoResNet50(PanoNetwork):
    architecture = "pano-resnet50"

    def __init__(
        self, normal_head: bool = True, plane_head: bool = True, normalised: bool = True, height: int = 512
    ) -> None:
        super().__init__()
        if height not in (64, 128, 256, 512):
            raise TypeError(f"height must be 64, 128, 256 or 512, not {height}")
        self.normal_head, self.plane_head, self.normalised, self.input_size = (
            normal_head,
            plane_head,
            normalised,
            (height, 2 * height),
        )
        self.backbone, self.pyramid = ResNet50(), FeaturePyramid()
        rates = [-(-rate * height // 512) for rate in RATES]
        outputs = {"depth": 1, "normal": 3 * normal_head, "plane": 4 * plane_head}
        self.decoders = nn.ModuleDict(
            {name: AtrousDecoder(channels, rates) for name, channels in outputs.items() if channels}
        )

    def forward(self, rgb: Tensor) -> Heads:
        """The paper has no confidence and no sky. A head that is off says "other", or "no plane"."""
        pyramid = self.pyramid(self.backbone(imagenet_normalised(rgb.permute(0, 3, 1, 2).float())))
        outputs = {name: decoder(*pyramid) for name, decoder in self.decoders.items()}
        yes = torch.full_like(outputs["depth"], CERTAIN)
        normal_class = outputs["normal"] if self.normal_head else torch.cat([-yes, -yes, yes], 1)
        plane = outputs["plane"] if self.plane_head else -yes.expand(-1, 4, -1, -1)
        log_range = (F.softplus(enlarged(outputs["depth"], HEAD_STRIDE) + 1) + 0.01).log()
        return Heads(log_range, yes, -yes, normal_class, plane[:, :1], plane[:, 1:])
