"""Outrider's library: the API client, the two wires, and kits for devices and hosts."""

from typing import TYPE_CHECKING

from outrider.errors import OutriderError

__all__ = ["AsyncClient", "Client", "OutriderError"]

if TYPE_CHECKING:
    from outrider.client import AsyncClient, Client
else:

    def __getattr__(name):
        """Load the client on first use: every process imports this package, and few need it."""
        if name in __all__:
            from outrider import client

            return getattr(client, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
