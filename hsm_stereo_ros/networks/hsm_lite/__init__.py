"""hsm-lite: search the whole range once, on a small copy of the pair, then refine octave by octave."""

from .network import SIZE_STEP, HsmLite, LitePlan
from .search import SEARCH_STRIDE
from .stages import Estimate
from .surfaces import PLANES

__all__ = ["PLANES", "SEARCH_STRIDE", "SIZE_STEP", "Estimate", "HsmLite", "LitePlan"]
