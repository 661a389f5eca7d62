"""How far a stereo network refines its answer."""

from typing import Literal, get_args

Level = Literal["coarse", "medium", "fine", "finest"]
LEVELS = get_args(Level)


def refinements(level: Level) -> int:
    """How many times the coarse level's detail is doubled. What `finest` adds to `fine` is the network's own affair."""
    return min(LEVELS.index(level), LEVELS.index("fine"))
