"""One module for each subcommand. It is imported only when that command runs."""
