"""The node's executable."""

from depth_core.ros.executable import run_node


def main() -> None:
    run_node("pano_depth_ros.node", "PanoNode")


if __name__ == "__main__":
    main()
