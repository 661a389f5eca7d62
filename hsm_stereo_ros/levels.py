"""How far a stereo network refines its answer."""

from typing import Literal, get_args

Level = Literal["coarse", "medium", "fine"]
LEVELS = get_args(Level)
