"""The command line. It imports no PyTorch, so that `--help` is prompt."""
