"""The stylesheet, the script and the icon."""

import hashlib
from pathlib import Path

_TYPES = {"console.css": "text/css", "console.js": "text/javascript", "icon.svg": "image/svg+xml"}
_FOLDER = Path(__file__).with_name("static")

ASSETS = {name: ((_FOLDER / name).read_bytes(), type_) for name, type_ in _TYPES.items()}
VERSION = hashlib.sha256(b"".join(content for content, _ in ASSETS.values())).hexdigest()[:12]
