"""What differs between the architectures: each one's batches, losses and options, in a file of its name."""
