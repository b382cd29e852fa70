"""The error that users are meant to see."""


class SociolectError(ValueError):
    """A mistake in the input or the request. The message gives the place, cause and remedy."""
