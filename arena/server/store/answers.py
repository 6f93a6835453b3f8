"""The answers to recent forms and commands, which only their senders can read."""

import secrets
from hashlib import sha256

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from arena.server.store import keys
from arena.server.store.connection import Redis

KEPT_SECONDS = 3600
_UNDER_WAY_SECONDS = 60  # after which the process that took the request is given up for dead
_NONCE_BYTES = 12


class KeptAnswer:
    """An answer may hold tokens, so it is encrypted by its request, which is stored nowhere."""

    def __init__(self, redis: Redis, request: bytes) -> None:
        self._redis = redis
        self._key = keys.answer(sha256(b"name" + request).hexdigest())
        self._cipher = AESGCM(sha256(b"cipher" + request).digest())

    def claim(self) -> bool:
        """Whether the request is neither answered nor under way. If so, it is under way now."""
        return bool(self._redis.set(self._key, b"", ex=_UNDER_WAY_SECONDS, nx=True))

    def get(self) -> bytes | None:
        if not (sealed := self._redis.get(self._key)):
            return None
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)

    def put(self, answer: bytes) -> None:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        sealed = nonce + self._cipher.encrypt(nonce, answer, None)
        self._redis.set(self._key, sealed, ex=KEPT_SECONDS)

    def release(self) -> None:
        self._redis.delete(self._key)
