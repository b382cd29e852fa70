"""The convolutional network of Sierra et al. (PAN 2017). It needs PyTorch."""

from sociolect._base.errors import SociolectError

try:
    import torch  # noqa: F401
except ImportError as error:
    raise SociolectError(
        f"The method cnn needs PyTorch ({error}). "
        'Install it with `pip install ".[cnn]"` in your clone of sociolect.'
    ) from error

from sociolect.methods.cnn.method import Cnn

__all__ = ["Cnn"]
