"""Which way is up, and turning a panorama to match."""
