"""Changes to samples that imitate real cameras and rigs."""
