"""Keeps ROS processes on this machine, whatever the user's environment holds."""

import os
from pathlib import Path

from depth_core.errors import InputError

# Each can add a transport or a peer to the profile's, or make a process rely on settings that the profile lacks.
OVERRIDING_VARIABLES = (
    "ROS_LOCALHOST_ONLY",  # On Jazzy, this adds a transport that listens on every interface.
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS2_EASY_MODE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
    "RMW_FASTRTPS_USE_QOS_FROM_XML",
)


def confine_to_loopback(config: Path, domains: range) -> None:
    """Holds for this process, if ROS has not started in it yet, and for those that it starts from now on."""
    profile = config.resolve() / "fastdds_loopback.xml"
    if not profile.is_file():  # Fast DDS would only complain, and use the network.
        raise InputError(f"{profile} is missing: build the ROS package again")
    free_domains = [str(domain) for domain in domains if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    for variable in OVERRIDING_VARIABLES:
        os.environ.pop(variable, None)
    os.environ |= {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile),
        "FASTDDS_DEFAULT_PROFILES_FILE": str(profile),  # Its name from Fast DDS 3 on.
        "SKIP_DEFAULT_XML_FILE": "1",  # A profile in the working folder would replace this one.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # The one range that leaves a profile as it is.
        "ROS_DOMAIN_ID": free_domains[os.getpid() % len(free_domains)],
    }
