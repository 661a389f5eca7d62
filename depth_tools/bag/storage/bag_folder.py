"""A bag's folder: its files, and what its metadata.yaml promises. The files alone are enough to read it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import yaml

from depth_core.files.ordering import in_natural_order

from .interface import offers_latching

SUFFIXES = (".mcap", ".db3", ".bag", ".zstd", ".active")


@dataclass(frozen=True)
class BagFolder:
    files: list[Path]
    missing: list[str] = field(default_factory=list)  # the names of files that the metadata lists
    counts: dict[str, int] = field(default_factory=dict)  # of messages, by topic
    latched: set[str] = field(default_factory=set)


def read_folder(path: Path) -> BagFolder:
    """Of a bag's folder, its metadata.yaml, or a lone file."""
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        return BagFolder([path])
    files = {file.name: file for file in folder.iterdir() if file.suffix in SUFFIXES and file.name[0] != "."}
    # `ros2 bag play` leaves what it has decompressed beside the original.
    found = in_natural_order(file for file in files.values() if file.stem not in files or file.suffix != ".zstd")
    with suppress(OSError, yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        names = [PureWindowsPath(name).name for name in metadata["relative_file_paths"]]
        # Files may have been decompressed or renamed since.
        listed = {name: files.get(name) or files.get(name.removesuffix(".zstd")) for name in names}
        missing = [name for name, file in listed.items() if not file]
        topics = [(entry["topic_metadata"], entry["message_count"]) for entry in metadata["topics_with_message_count"]]
        return BagFolder(
            found if missing else [file for file in listed.values() if file],
            missing,
            {topic["name"]: int(count) for topic, count in topics},
            {topic["name"] for topic, _ in topics if offers_latching(topic.get("offered_qos_profiles"))},
        )
    return BagFolder(found)
