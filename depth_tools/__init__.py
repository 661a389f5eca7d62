"""psdepth: files, bags, reports and the offline commands."""
