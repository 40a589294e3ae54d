"""Keys. The world issues each one for a role and a name, and knows a peer by nothing else."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import zmq
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from zmq.utils import z85

from atron.protocol.codec import malformed
from atron.protocol.names import Name, check_name

Role = Literal["robot", "monitor", "operator"]


def _check_key(key: str) -> str:
    if len(key) != 40 or not set(key.encode()) <= set(z85.Z85CHARS):
        raise ValueError("a key is 40 characters of Z85")
    return key


Key = Annotated[str, AfterValidator(_check_key)]
Address = Annotated[str, Field(pattern=r"^(ipc://.{1,100}|tcp://[\w.-]+:\d{1,5})$")]


class Invitation(BaseModel):
    """All that a peer needs to reach a world. Whoever holds it is that peer."""

    model_config = ConfigDict(frozen=True)

    v: Literal[1] = 1
    role: Role
    name: Name
    world: Address
    feed: Address
    world_key: Key
    public_key: Key
    secret_key: Key = Field(repr=False)

    @classmethod
    def parse(cls, text: str | bytes) -> "Invitation":
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise malformed(error) from None


class Holder(NamedTuple):
    role: str
    name: str


class Keyring:
    """A world's keys, in a private folder. A process reads no secret but the one that it needs.

    ROLE.NAME holds a key pair. The same file under the hex of its public key says who holds that.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.world_key = (folder / "public").read_text()
        # The folder of the local sockets lies in /tmp, because their paths must be short.
        place = hashlib.sha256(self.world_key.encode() + bytes(folder.resolve()))
        self.sockets = Path("/tmp", f"atron-{place.hexdigest()[:20]}")

    @staticmethod
    def create(folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        public, secret = zmq.curve_keypair()
        _write(folder / "secret", secret)
        _write(folder / ".public", public).replace(folder / "public")

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / "public").exists()

    def world_secret(self) -> bytes:
        return (self.folder / "secret").read_bytes()

    def addresses(self, host: str | None = None, port: int = 0) -> tuple[str, str]:
        """Of the world and of its feed: on this machine, or over the network."""
        if host is None:
            return f"ipc://{self.sockets}/world", f"ipc://{self.sockets}/feed"
        return f"tcp://{host}:{port}", f"tcp://{host}:{port + 1}"

    def invite(self, role: Role, name: str, host: str | None = None, port: int = 0) -> Invitation:
        """A name that is invited twice gets the same key."""
        if not self.has_issued(role, name):
            self._issue(role, name)
        world, feed = self.addresses(host, port)
        *_, public, secret = self._pair(role, name).read_bytes().decode().split()
        return Invitation(
            role=role,
            name=name,
            world=world,
            feed=feed,
            world_key=self.world_key,
            public_key=public,
            secret_key=secret,
        )

    def has_issued(self, role: Role, name: str) -> bool:
        return self._pair(role, name).exists()

    def revoke(self, role: Role, name: str) -> bool:
        """Make a name's key worthless; its next invitation has a new one. False if it has none."""
        if issued := self.has_issued(role, name):
            self._entry(self.invite(role, name).public_key).unlink(missing_ok=True)
            self._pair(role, name).unlink()
        return issued

    def holder(self, public_key: str) -> Holder | None:
        try:
            role, name, *_ = self._entry(public_key).read_bytes().decode().split()
        except (OSError, ValueError):
            return None
        return Holder(role, name)

    def _issue(self, role: Role, name: str) -> None:
        public, secret = map(bytes.decode, zmq.curve_keypair())
        entry = _write(self._entry(public), f"{role} {name} {public} {secret}".encode())
        try:
            self._pair(role, name).hardlink_to(entry)
        except FileExistsError:  # Another process has been quicker.
            entry.unlink()

    def _pair(self, role: Role, name: str) -> Path:
        return self.folder / f"{role}.{check_name(name)}"

    def _entry(self, public_key: str) -> Path:
        return self.folder / public_key.encode().hex()


def public_of(secret_key: str) -> str:
    return zmq.curve_public(secret_key.encode()).decode()


def _write(path: Path, content: bytes) -> Path:
    with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return path
