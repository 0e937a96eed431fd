"""The bodies of the HTTP API, a module per subject. The gateway and the client share them."""
