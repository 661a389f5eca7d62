"""Starts a node as a process, and ends it promptly and cleanly."""

import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from ..errors import InputError


def run_node(module: str, class_name: str) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):  # until ROS takes them over
        signal.signal(number, lambda *_: _leave(0))
    try:
        import rclpy

        node_type = getattr(import_module(module), class_name)
    except ImportError as error:
        mend = "source ROS 2 and this package's workspace, and activate the venv that has PyTorch"
        _leave(1, f"{sys.executable} cannot import {error.name or error}: {mend}")

    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        stopping = True

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    try:
        node = node_type()
    except InputError as error:
        rclpy.shutdown()
        _leave(1, str(error))
    executor = rclpy.get_global_executor()
    executor.add_node(node)
    while not stopping:
        executor.spin_once(0.2)
    node.destroy_node()
    rclpy.shutdown()
    _leave(0)


def _leave(status: int, error: str = "") -> NoReturn:
    if error:
        print(f"error: {error}", file=sys.stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    # Inference cannot be interrupted, and a normal exit would wait for it or tear it down mid-call.
    os._exit(status)
