"""The one error for bad input. It lives here because a checkpoint's own code raises it too."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the file, the place and the remedy."""
