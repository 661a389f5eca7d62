import subprocess
from xml.etree import ElementTree

import tomllib
from checkout import ROOT


def test_the_version_that_runs_is_the_one_that_both_builds_and_the_changelog_give():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == version
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
    assert subprocess.check_output(["psdepth", "--version"], text=True) == f"pano_stereo_depth {version} in {ROOT}\n"
