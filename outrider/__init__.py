"""Outrider's library: the API client, the two wires, and kits for devices and hosts."""
