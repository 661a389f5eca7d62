"""Picture files, folders and videos as frames, for `psdepth stereo`, `pano` and `convert`."""
