"""Files in the order in which a person would number them."""

from collections.abc import Iterable
from pathlib import Path


def in_natural_order(files: Iterable[Path]) -> list[Path]:
    """Part 10 comes after part 9."""
    files = list(files)
    if len(files) < 2:  # Most bags are one file, and need not wait for the import.
        return files
    from natsort import natsorted, ns

    return natsorted(files, key=lambda file: file.name, alg=ns.PATH)
