"""What a device must not forget in a crash: its identity, its cursor and its open attempts."""

import fcntl
import hashlib
import os
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from outrider.device.session import Identity
from outrider.errors import ConfigurationError

Record = TypeVar("Record", bound=BaseModel)


class Journal:
    """The journal of a device that need not outlive its process: it keeps only the cursor."""

    cursor: int | None = None

    def advance(self, cursor: int) -> None:
        self.cursor = cursor

    def keep(self, attempt_id: str, lines: list[str]) -> None:
        """Note what to send for an attempt if the device restarts, in place of any earlier note."""

    def forget(self, attempt_id: str) -> None:
        """The fleet has the attempt's result."""

    def kept(self) -> dict[str, list[str]]:
        return {}


class _Pairing(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    url: str
    identity: Identity


class _Position(BaseModel):
    cursor: int


class _Unreported(BaseModel):
    attempt_id: str
    lines: list[str]


class FileJournal(Journal):
    """A journal in a folder that only its owner can read, and only one process can use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pairing = folder / "identity.json"
        self._position = folder / "cursor.json"
        self._attempts = folder / "unreported"

    def __enter__(self) -> Self:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._attempts.mkdir(mode=0o700, exist_ok=True)
        self._lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise ConfigurationError(f"another device is running from {self.folder}") from None
        if self._position.exists():
            self.cursor = _load(self._position, _Position).cursor
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._lock)

    def pairing(self) -> tuple[str, Identity] | None:
        """The fleet's URL and this device's identity there, once it is paired."""
        if not self._pairing.exists():
            return None
        saved = _load(self._pairing, _Pairing)
        return saved.url, saved.identity

    def save_pairing(self, url: str, identity: Identity) -> None:
        """A new identity starts afresh: the old cursor would hide its messages."""
        for stale in (self._position, *self._attempts.iterdir()):
            stale.unlink(missing_ok=True)
        self.cursor = None
        _save(self._pairing, _Pairing(url=url, identity=identity))

    def advance(self, cursor: int) -> None:
        _save(self._position, _Position(cursor=cursor))
        self.cursor = cursor

    def keep(self, attempt_id: str, lines: list[str]) -> None:
        _save(self._file_of(attempt_id), _Unreported(attempt_id=attempt_id, lines=lines))

    def forget(self, attempt_id: str) -> None:
        self._file_of(attempt_id).unlink(missing_ok=True)

    def kept(self) -> dict[str, list[str]]:
        notes = (_load(path, _Unreported) for path in self._attempts.glob("*.json"))
        return {note.attempt_id: note.lines for note in notes}

    def _file_of(self, attempt_id: str) -> Path:
        # The id is the server's text, so it is never used as a path.
        return self._attempts / f"{hashlib.sha256(ascii(attempt_id).encode()).hexdigest()}.json"


def _load(path: Path, model: type[Record]) -> Record:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError:
        raise ConfigurationError(f"{path} is damaged: restore it or delete it") from None


def _save(path: Path, record: BaseModel) -> None:
    """All or nothing, even across a power cut."""
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.write(record.model_dump_json().encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
