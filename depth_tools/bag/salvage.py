"""Gone once run.py imports Record from recording."""

from .recording import Record  # noqa: F401
