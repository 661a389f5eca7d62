"""The node's executable."""

from depth_core.ros.executable import run_node


def main() -> None:
    run_node("hsm_stereo_ros.node", "StereoNode")


if __name__ == "__main__":
    main()
