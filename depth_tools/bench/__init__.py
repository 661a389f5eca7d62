"""psdepth bench: times the product through each interface, beside its peers, in one run."""
