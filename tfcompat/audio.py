"""WAV files."""

from tfcompat import _namespace
from tfcompat._api.parsing.wav import decode_wav, encode_wav

__all__ = [
    "decode_wav",
    "encode_wav",
]

_namespace.install(__name__)
