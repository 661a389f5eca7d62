"""The one error that users are meant to read."""


class InputError(ValueError):
    """A picture, calibration, file or setting that cannot be used. The text gives the cause and the mend."""
