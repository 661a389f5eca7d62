"""Starts a node as a process, and ends it promptly and cleanly."""

import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from ..errors import InputError
from ..runtime.memory import keep_freed_memory, lasting_objects


def run_node(module: str, class_name: str) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):  # The imports take seconds.
        signal.signal(number, lambda *_: _leave())
    keep_freed_memory()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Idle threads would spin on the other node's cores.
    try:
        import rclpy

        with lasting_objects():
            node_type = getattr(import_module(module), class_name)
    except ImportError as error:
        mend = "source ROS 2 and this package's workspace, and activate the venv that has PyTorch"
        sys.exit(f"error: {sys.executable} cannot import {error.name or error}: {mend}")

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
        sys.exit(f"error: {error}")
    executor = rclpy.get_global_executor()
    executor.add_node(node)
    while not stopping:
        executor.spin_once(0.2)
    node.destroy_node()
    rclpy.shutdown()
    _leave()


def _leave() -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    # Inference cannot be interrupted, and a normal exit would wait for it or tear it down mid-call.
    os._exit(0)
