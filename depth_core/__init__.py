"""What both sensors share: cameras, clouds, planes, checkpoints, back ends and messages."""
