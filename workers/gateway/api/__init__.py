"""The HTTP API under `/v1`: a module for each collection, each with a `router`."""
