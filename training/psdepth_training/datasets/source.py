"""A data set, as a recipe names it."""

from typing import Annotated

from pydantic import Field

from depth_core.settings import Settings

from .samples import SceneStyle

Positive = Annotated[float, Field(gt=0)]
RENDERED = "rendered"  # the kind of set that is made, not found
RENDERING_KEYS = ("scenes", "seed", "style")


class Source(Settings):
    kind: str = Field(description="A kind of data set, or `rendered`.")
    path: str = Field(
        ".", description="Its folder, relative to `--data`. Rendered scenes are made there if they are missing."
    )
    split: str = Field(
        "all", description="A split's name, several joined by `+`, or a `.txt` list in the set's folder."
    )
    weight: Positive = Field(1, description="Its share of the training samples, relative to the other sets'.")
    scenes: int = Field(100, gt=0, description="For `rendered`: how many scenes, with up to four views of each.")
    seed: int = Field(0, ge=0, description="For `rendered`: which scenes. Validation needs another than training.")
    style: SceneStyle = Field(
        "plain", description="For `rendered`: the kind of place. See [the renderer](training.md#the-renderer)."
    )
