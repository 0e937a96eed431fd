"""The platform side of Felan session protocol v1: what hosts call, and `/v1/attach`."""
