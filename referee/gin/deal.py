"""The checkable deal: every deck follows from the referee's secret and both bots' nonces."""

from hashlib import sha256, shake_256
from operator import index
from struct import Struct
from typing import SupportsIndex

SECRET_SIZE = 32
NONCE_SIZE = 16

_KEYS = Struct(">52Q")


def commitment(secret: bytes) -> bytes:
    """Return the SHA-256 of a game's secret.

    The referee shows it before the bots choose their nonces, and so cannot change the secret later.
    """
    return sha256(secret).digest()


def shuffled_deck(
    secret: bytes, nonces: tuple[bytes, bytes], hand_number: SupportsIndex
) -> list[int]:
    """Return the deck of one hand of a game as 52 card ids. The first hand's number is 0.

    The deck follows from the referee's secret and the nonces, which are random bytes that each seat
    chose. It has ten cards for seat 0, ten for seat 1, the upcard, and then the stock from the top.
    """
    seed = secret + nonces[0] + nonces[1] + index(hand_number).to_bytes(4, "big")
    keys = _KEYS.unpack(shake_256(seed).digest(_KEYS.size))
    return sorted(range(52), key=keys.__getitem__)
