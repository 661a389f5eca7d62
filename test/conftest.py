import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from depth_tools.live.loopback import confine_to_loopback

ROOT = Path(__file__).parents[1]

# Every ROS process that a test starts inherits this, and so never leaves the machine.
confine_to_loopback(ROOT / "config", domains=range(1, 50))
settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def denormal_numbers():
    """Training flushes them to zero for the whole process, and Hypothesis then refuses to draw floats."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def ros():
    rclpy = pytest.importorskip("rclpy", reason="ROS 2 is not installed: run `make test`")
    rclpy.init(args=[])
    yield
    rclpy.shutdown()


@pytest.fixture(scope="session")
def real_data():
    if "PSDEPTH_DATA" not in os.environ:
        pytest.skip("PSDEPTH_DATA does not name a folder of real pictures")
    return Path(os.environ["PSDEPTH_DATA"])


@pytest.fixture(params=["built in", "upstream"])
def libraries(request, ros):
    """The matcher, passthrough and cloud packer of either side."""
    from rosbags.image import image_to_cvimage

    from depth_core.messages.building import packed_cloud
    from depth_core.messages.pairing import nearest_stamp
    from depth_core.ros import libraries

    if request.param == "built in":
        return nearest_stamp, image_to_cvimage, packed_cloud
    if not libraries.UPSTREAM:
        pytest.skip("message_filters, cv_bridge and sensor_msgs_py are not installed")
    return libraries.upstream_matcher, libraries.upstream_passthrough, libraries.upstream_cloud


@pytest.fixture(scope="session")
def ros2_launch(ros):
    if not find_spec("launch_ros"):
        pytest.skip("ros2 launch is not installed")
    return ["python", "-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())", "launch", "pano_stereo_depth"]


@pytest.fixture
def torchrun(monkeypatch):
    """Runs psdepth as two ranks, which talk over loopback."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return ["torchrun", "--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", "2", "-m", "depth_tools"]
