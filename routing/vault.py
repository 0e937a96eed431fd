"""Encryption for the secrets that must be read back: provider tokens and signing keys."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from outrider.errors import OutriderError

__all__ = ["SealedError", "Vault"]


class SealedError(OutriderError):
    def __init__(self) -> None:
        super().__init__(
            "The stored secret was encrypted with another OUTRIDER_SECRET_KEY. "
            "Put that key in OUTRIDER_SECRET_KEY_PREVIOUS, or enter the secret again."
        )


class Vault:
    """Seals with the first key, and opens with any."""

    def __init__(self, *keys: str) -> None:
        self._fernet = MultiFernet([_derive(key) for key in keys])

    def seal(self, secret: str) -> str:
        return self._fernet.encrypt(secret.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            raise SealedError from None


def _derive(key: str) -> Fernet:
    # The same setting signs tokens, so this use gets a key of its own.
    derived = HKDF(SHA256(), length=32, salt=None, info=b"outrider vault").derive(key.encode())
    return Fernet(urlsafe_b64encode(derived))
