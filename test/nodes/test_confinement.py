"""What leaves the machine, measured between two network namespaces that are joined only to each other."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import Process

from depth_core.errors import InputError
from depth_tools.live.loopback import confine_to_loopback

CONFIG = Path(__file__).parents[2] / "config"
PROFILE = CONFIG / "fastdds_large_images.xml"
PROBE = Path(__file__).with_name("confinement_probe.py")
ROBOT, OUTSIDE = "192.0.2.1", "192.0.2.2"
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
PATIENCE = 30
SILENCE = 1  # seconds to wait for what should not come


class Machine:
    """A network namespace with a /dev/shm of its own. It lasts as long as `holder` does."""

    def __init__(self, holder):
        self.pid = holder.pid
        self.enter = ["nsenter", f"--target={self.pid}", "--user", "--preserve-credentials", "--net", "--mount"]

    def run(self, script):
        subprocess.run([*self.enter, "sh", "-ec", script], check=True, capture_output=True, text=True)

    def python(self, arguments, variables, folder="/"):
        """With no ROS or DDS settings but `variables`."""
        cleared = [f"--unset={name}" for name in os.environ if name.startswith(("ROS_", "FAST", "SKIP_DEFAULT_XML"))]
        given = [f"{name}={value}" for name, value in variables.items()]
        return Process([*self.enter, "env", f"--chdir={folder}", *cleared, *given, sys.executable, *arguments])


@contextmanager
def new_machine(unshare):
    command = [*unshare, "--net", "--mount", "sh", "-c", "echo ready; exec cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (answer := holder.stdout.readline().strip()) != "ready":
            pytest.skip(f"network namespaces cannot be made here: {answer}")
        yield Machine(holder)


@pytest.fixture(scope="module")
def machines():
    if not all(shutil.which(tool) for tool in ("unshare", "nsenter", "ip")):
        pytest.skip("network namespaces need unshare, nsenter and ip")
    with (
        new_machine(["unshare", "--map-root-user"]) as robot,
        new_machine([*robot.enter, "unshare"]) as outside,
    ):
        try:
            robot.run(f"ip link add cable type veth peer name cable netns {outside.pid}")
            for machine, address in ((robot, ROBOT), (outside, OUTSIDE)):
                machine.run(
                    "mount -t tmpfs tmpfs /dev/shm;"
                    f"ip address add {address}/24 dev cable;"
                    "ip link set lo up; ip link set cable up; ip route add default dev cable"
                )
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be joined here: {error.stderr}")
        yield robot, outside


def appears(text, process, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while text not in process.output and time.monotonic() < deadline:
        assert process.child.poll() is None, process.output
        time.sleep(0.05)
    return text in process.output


@pytest.fixture(scope="module")
def stranger(machines):
    """Listens on the other machine, with ROS's defaults."""
    with machines[1].python([PROBE, "stranger"], {}) as process:
        assert appears("ready", process)
        yield process


TAP = f"""
import socket
IPV4, TCP, UDP = 0x800, 6, 17
tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(IPV4))
print("ready", flush=True)
while packet := tap.recv(20):
    if packet[9] in (TCP, UDP) and socket.inet_ntoa(packet[12:16]) == "{ROBOT}":
        print("packet", flush=True)
"""


@pytest.fixture
def tap(machines):
    """Reports each packet that the robot's programs send to the other machine, discovery included."""
    with machines[1].python(["-c", TAP], {}) as process:
        assert appears("ready", process)
        yield process


@pytest.fixture
def check_camera(machines, stranger, tap, tmp_path):
    """Runs a camera and a neighbour on the robot, and checks who hears the camera."""

    def check(variables, *, leaves, frames_arrive=True):
        robot, name = machines[0], str(tmp_path)
        variables = {"FASTRTPS_DEFAULT_PROFILES_FILE": PROFILE} | variables
        with (
            robot.python([PROBE, "neighbour"], variables, tmp_path) as neighbour,
            robot.python([PROBE, "camera", name], variables, tmp_path) as camera,
        ):
            assert appears("ready", camera)
            assert appears("frame\n" * 3, neighbour, PATIENCE if frames_arrive else SILENCE) == frames_arrive
            if leaves:
                assert appears(name, stranger) and appears("packet", tap)
            else:
                assert not appears("packet", tap, SILENCE)
            assert "Error" not in camera.output + neighbour.output

    return check


@pytest.mark.parametrize(
    ("variables", "leaves"),
    [
        ({}, True),
        ({RANGE: "SYSTEM_DEFAULT"}, True),
        ({RANGE: "LOCALHOST"}, False),
        ({RANGE: "LOCALHOST", "ROS_STATIC_PEERS": OUTSIDE}, True),
        ({"ROS_LOCALHOST_ONLY": "1", "ROS_STATIC_PEERS": OUTSIDE}, False),
    ],
    ids=str,
)
def test_large_frames_arrive_and_ros_decides_what_leaves(check_camera, variables, leaves):
    check_camera(variables, leaves=leaves)


def test_nobody_hears_a_camera_with_discovery_off(check_camera):
    check_camera({RANGE: "OFF"}, leaves=False, frames_arrive=False)


def as_humble_confines(profile, copy):
    """Does in XML what Humble's rmw_fastrtps does to a profile under ROS_LOCALHOST_ONLY=1."""
    tree = ElementTree.parse(profile)
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2]
    tree.find(".//useBuiltinTransports").text = "false"
    appended = {
        "humble_udp": "<type>UDPv4</type><interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>",
        "humble_memory": "<type>SHM</type>",
    }
    for name, settings in appended.items():
        identifier = f"<transport_id>{name}</transport_id>"
        descriptor = f"<transport_descriptor>{identifier}{settings}</transport_descriptor>"
        tree.find("transport_descriptors").append(ElementTree.fromstring(descriptor))
        tree.find(".//userTransports").append(ElementTree.fromstring(identifier))
    tree.write(copy)
    return copy


def test_localhost_only_holds_as_humble_applies_it(check_camera, tmp_path):
    profile = as_humble_confines(PROFILE, tmp_path / "humble.xml")
    check_camera({"FASTRTPS_DEFAULT_PROFILES_FILE": profile, RANGE: "SYSTEM_DEFAULT"}, leaves=False)


def test_a_profile_in_the_working_folder_stands(check_camera, tmp_path):
    shutil.copy(CONFIG / "fastdds_loopback.xml", tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml")
    check_camera({}, leaves=False)


STARTS = {
    "tools": "from depth_tools.live.node_process import loopback_node\nwith loopback_node('tool'): wait()",
    "tests": "import conftest, rclpy\nrclpy.init()\nnode = rclpy.create_node('test')\nwait()",
}
WAIT = """
import signal, sys
def wait():
    print("ready", flush=True)
    signal.pause()
"""


def open_ports(process):
    """Those of its namespace that another machine could reach."""
    ports = []
    for protocol in ("udp", "tcp", "udp6", "tcp6"):
        table = Path(f"/proc/{process.child.pid}/net/{protocol}")
        if table.exists():
            addresses = [line.split()[1] for line in table.read_text().splitlines()[1:]]
            ports += [f"{protocol} {address}" for address in addresses if not address.startswith("0100007F:")]
    return ports


@pytest.mark.parametrize("start", STARTS)
def test_our_own_processes_stay_on_loopback_in_a_networked_environment(machines, tap, tmp_path, start):
    robot = machines[0]
    shutil.copy(PROFILE, tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml")
    (tmp_path / "servers.json").write_text(f'{{"ROS_DISCOVERY_SERVER": "TCPv4:[{OUTSIDE}]:11811"}}')
    variables = {
        "FASTRTPS_DEFAULT_PROFILES_FILE": PROFILE,
        "FASTDDS_DEFAULT_PROFILES_FILE": PROFILE,
        "FASTDDS_ENVIRONMENT_FILE": tmp_path / "servers.json",
        "FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA",
        "ROS_DISCOVERY_SERVER": f"TCPv4:[{OUTSIDE}]:11811",
        "ROS_LOCALHOST_ONLY": "1",
        "ROS_STATIC_PEERS": OUTSIDE,
        RANGE: "SUBNET",
    }
    script = f"{WAIT}\nsys.path.append({str(PROBE.parents[1])!r})\n{STARTS[start]}"
    with robot.python(["-c", script], variables, tmp_path) as process:
        assert appears("ready", process)
        assert not appears("packet", tap, SILENCE)
        assert open_ports(process) == []


def test_a_missing_loopback_profile_is_refused(tmp_path):
    with pytest.raises(InputError, match="is missing"):
        confine_to_loopback(tmp_path, range(1, 50))
