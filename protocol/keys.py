"""Keys. The world issues each one for a role and a name, and knows a peer by nothing else."""

import hmac
import itertools
import os
import secrets
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import zmq
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from zmq.utils import z85

from atron.protocol.codec import ProtocolError
from atron.protocol.names import Name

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
            # pydantic's own message would quote the secret.
            fault = error.errors(include_input=False)[0]
            place = "".join(f"{part}: " for part in fault["loc"])
            raise ProtocolError("malformed", f"{place}{fault['msg']}") from None


class Holder(NamedTuple):
    role: str
    name: str


class Keyring:
    """A world's keys, in a private folder.

    All derive from one secret, so a name that is invited twice gets the same key. A file named
    after a public key says who holds it, and is emptied when the key is revoked.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._secret = (folder / "secret").read_bytes()
        self.world_key = self._derive("world")

    @staticmethod
    def create(folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write(folder / "secret", secrets.token_bytes(32))

    @property
    def sockets(self) -> Path:
        """The folder of the local sockets. It lies in /tmp because their paths must be short."""
        place = hmac.digest(self._secret, bytes(self.folder.resolve()), "sha256")
        return Path("/tmp", f"atron-{place.hex()[:20]}")

    def addresses(self, host: str | None = None, port: int = 0) -> tuple[str, str]:
        """Of the world and of its feed: on this machine, or over the network."""
        if host is None:
            return f"ipc://{self.sockets}/world", f"ipc://{self.sockets}/feed"
        return f"tcp://{host}:{port}", f"tcp://{host}:{port + 1}"

    def invite(self, role: Role, name: str, host: str | None = None, port: int = 0) -> Invitation:
        world, feed = self.addresses(host, port)
        secret = self._current(role, name)
        invitation = Invitation(
            role=role,
            name=name,
            world=world,
            feed=feed,
            world_key=public_of(self.world_key),
            public_key=public_of(secret),
            secret_key=secret,
        )
        if not self._entry(invitation.public_key).exists():
            _write(self._entry(invitation.public_key), f"{role} {name}".encode())
        return invitation

    def has_issued(self, role: Role, name: str) -> bool:
        return self._entry(public_of(self._current(role, name))).exists()

    def revoke(self, role: Role, name: str) -> bool:
        """Make a name's key worthless; its next invitation has a new one. False if it has none."""
        if issued := self.has_issued(role, name):
            _write(self._entry(public_of(self._current(role, name))), b"")
        return issued

    def holder(self, public_key: str) -> Holder | None:
        try:
            role, name = self._entry(public_key).read_bytes().decode().split()
        except (OSError, ValueError):
            return None
        return Holder(role, name)

    def _current(self, role: Role, name: str) -> str:
        for generation in itertools.count():
            secret = self._derive(f"{role} {name} {generation}")
            entry = self._entry(public_of(secret))
            if not entry.exists() or entry.stat().st_size:
                break
        return secret

    def _derive(self, purpose: str) -> str:
        key: bytes = z85.encode(hmac.digest(self._secret, purpose.encode(), "sha256"))
        return key.decode()

    def _entry(self, public_key: str) -> Path:
        return self.folder / public_key.encode().hex()


def public_of(secret_key: str) -> str:
    return zmq.curve_public(secret_key.encode()).decode()


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_bytes(content)
    draft.replace(path)
