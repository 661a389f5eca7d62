"""psdepth bag: runs a recording through the nodes' own path, and gives a verdict."""
