"""Reads each syntax with its own library. The text is in lower case, with plain line ends."""

import configparser
import re
from pathlib import Path
from typing import Any

import cv2
import yaml

from depth_core.errors import InputError

from .fields import MOST_NUMBERS, Fields

DEEPEST = 50  # brackets or tags within one another. Both parsers recurse.
YAML_HEADER = re.compile(r"\A(\s*(#.*\n\s*)*)%\s*yaml.*")  # OpenCV's `%YAML:1.0` is not YAML.


class UnreadableError(Exception):
    """The text is a clause on where the syntax breaks."""


def read_lines(path: Path, text: str) -> Fields:
    """Of `key=value` or `key: value`."""
    values: dict[str, str] = {}
    for key, value in re.findall(r"(?m)^ *(\w+) *[=:]([^#\n]*)", text.expandtabs()):
        if values.get(key, value.strip()) != value.strip():  # It is an error only if it is asked for.
            value = f"{values[key]} and also {value}"
        values[key] = value.strip()
    return Fields(path, values)


def read_ini(path: Path, text: str) -> Fields:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string(re.sub(r"(?m)^[ \t]+", "", text))  # An indented line would continue the one above.
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        raise InputError(f"line {error.lineno} of {path} repeats an earlier entry: remove one of them") from error
    except configparser.Error as error:
        number = getattr(error, "lineno", None) or getattr(error, "errors", [("?",)])[0][0]
        raise InputError(f"line {number} of {path} is not a [section] or key=value: mend or remove it") from error
    return Fields(path, {name.strip(): dict(parser[name]) for name in parser.sections()})


def read_tree(path: Path, text: str) -> Fields:
    """Of YAML, JSON, or OpenCV's XML."""
    if _nesting(text) > DEEPEST:
        raise UnreadableError("its brackets do not close")
    text = YAML_HEADER.sub(r"\1", text.expandtabs(4))
    tree = _file_storage(text) if re.search(r"!!opencv-|<opencv_storage", text) else _yaml(path, text)
    return Fields(path, tree if isinstance(tree, dict) else {})


def _nesting(text: str) -> int:
    depth = deepest = 0
    for mark in re.findall(r"</|<\w|[][{}]", text):
        depth = max(depth - 1, 0) if mark in ("</", "]", "}") else depth + 1
        deepest = max(deepest, depth)
    return deepest


def _yaml(path: Path, text: str) -> Any:
    class Loader(yaml.BaseLoader):
        """It keeps every value as text, and runs nothing."""

        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            mapping = super().construct_mapping(node, deep)
            if len(mapping) < len(node.value):
                keys = [key.value for key, _ in node.value]
                raise InputError(f"{path} gives {max(keys, key=keys.count)} twice: remove one of them")
            return mapping

    spaced = re.sub(r"(?m)^( *\w+) *:(?=\S)", r"\1: ", text)
    try:
        return next(filter(None, yaml.load_all(spaced, Loader)), None)  # `ros2 topic echo` prints one after another.
    except yaml.MarkedYAMLError as error:
        raise UnreadableError(f"line {error.problem_mark.line + 1 if error.problem_mark else 1} is not YAML") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UnreadableError("it is not YAML") from error


def _file_storage(text: str) -> Any:
    # OpenCV tells the syntax by the first bytes. A YAML file's header has left its line empty.
    text = text.lstrip() if "<opencv_storage" in text else "%YAML:1.0\n" + text.removeprefix("\n")
    text = re.sub(r"(?m)^( *\w+) +:", r"\1:", text)
    try:
        storage = cv2.FileStorage()
        storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        return _plain(storage.root())
    except (cv2.error, RecursionError) as error:
        line = re.search(r"\((\d+)\): ", str(error))
        raise UnreadableError(f"OpenCV cannot read {f'line {line[1]}' if line else 'it'}") from error


def _plain(node: cv2.FileNode, depth: int = 4) -> Any:
    if node.isMap():
        return {key: _plain(node.getNode(key), depth - 1) for key in node.keys() if depth}  # noqa: SIM118
    if node.isSeq():  # Some files also hold whole maps, which are not read.
        return [_plain(node.at(index), depth - 1) for index in range(min(node.size(), MOST_NUMBERS + 1)) if depth]
    return node.real() if node.isReal() or node.isInt() else node.string()
