"""Sockets that admit only holders of a key: CURVE over TCP, and PLAIN on a private local path.

Both ask for the same key. On a local path nobody can overhear, so nothing is encrypted.
"""

import contextlib
import os
import secrets
import stat
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import zmq
from zmq.utils import z85

from atron.protocol.codec import ProtocolError
from atron.protocol.keys import Holder, Invitation, Keyring, public_of
from atron.protocol.messages import SESSION_BYTES

LARGEST_FRAME = 2**18  # bytes; the world hangs up on a peer that sends more
HANDSHAKE_SECONDS = 10  # for which a new connection may take to show its key
DEAD_AFTER = 30  # seconds in which a peer over TCP has acknowledged nothing

Socket = zmq.Socket[bytes]

# For a confined process, which has no network: the local address that leads to each world's.
RELAYS: dict[str, str] = {}


def new_session() -> bytes:
    """A routing id. It is a secret, so nobody else can take over the connection that it names."""
    return secrets.token_hex(SESSION_BYTES // 2).encode()


def connect(
    kind: int, address: str, invitation: Invitation, limit: int, session: bytes | None = None
) -> Socket:
    socket: Socket = zmq.Context.instance().socket(kind)
    socket.linger, socket.maxmsgsize = 0, limit
    socket.reconnect_ivl, socket.reconnect_ivl_max = 10, 200
    socket.routing_id = session or new_session()
    if address.startswith("ipc://"):
        socket.plain_username = invitation.public_key.encode()
        socket.plain_password = invitation.secret_key.encode()
    else:
        socket.curve_serverkey = invitation.world_key.encode()
        socket.curve_publickey = invitation.public_key.encode()
        socket.curve_secretkey = invitation.secret_key.encode()
    socket.connect(RELAYS.get(address, address))
    return socket


def listen(socket: Socket, addresses: Iterable[str], keyring: Keyring, roles: str) -> None:
    """Bind, for the holders of keys whose role is among the words of `roles`."""
    socket.linger, socket.maxmsgsize = 200, LARGEST_FRAME
    socket.handshake_ivl = 1000 * HANDSHAKE_SECONDS
    socket.zap_domain = roles.encode()
    # Each address keeps the mechanism that the socket has as it binds.
    for address in addresses:
        if address.startswith("ipc://"):
            make_private(keyring.sockets)
            socket.plain_server, socket.backlog = True, 1024
        else:
            socket.curve_secretkey, socket.curve_server = keyring.world_secret(), True
            socket.backlog = 128
            _notice_dead_peers(socket)
        try:
            socket.bind(address)
        except zmq.ZMQError as error:
            reason = f"cannot listen on {address}: {os.strerror(error.errno or 0)}"
            raise ProtocolError("address", reason) from None


def _notice_dead_peers(socket: Socket) -> None:
    """By TCP's own means, since ZeroMQ's heartbeats can abort the process.

    libzmq 4.3.5 keeps a connection's engine after a robot has come back on a new one. A heartbeat
    on the old one, once that has been reset, fails an assertion.
    """
    socket.tcp_keepalive, socket.tcp_maxrt = 1, 1000 * DEAD_AFTER
    socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = 5
    socket.tcp_keepalive_cnt = DEAD_AFTER // 5 - 1


def make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
        raise ProtocolError("address", f"{folder} is not a private folder of this user")


def authenticate(
    context: zmq.Context[Socket],
    keyring: Keyring,
    is_banned: Callable[[Holder], bool] = lambda holder: False,
) -> None:
    """Check each new connection's key (ZAP, ZeroMQ RFC 27), until the context ends.

    The frames of an admitted connection carry its public key as their `User-Id`.
    """

    def answer(handler: Socket) -> None:
        with handler, contextlib.suppress(zmq.ContextTerminated):
            while True:
                version, number, roles, _, _, mechanism, *credentials = handler.recv_multipart()
                key = _proven_key(mechanism, credentials)
                holder = keyring.holder(key) if key else None
                fits = holder and holder.role.encode() in roles.split() and not is_banned(holder)
                status = b"200" if fits else b"400"
                handler.send_multipart([version, number, status, b"", key.encode(), b""])

    handler = context.socket(zmq.REP)
    handler.bind("inproc://zeromq.zap.01")
    threading.Thread(target=answer, args=[handler], daemon=True).start()


def _proven_key(mechanism: bytes, credentials: list[bytes]) -> str:
    with contextlib.suppress(ValueError, zmq.ZMQError):
        if mechanism == b"CURVE":
            key: bytes = z85.encode(credentials[0])
            return key.decode()
        if mechanism == b"PLAIN":
            return public_of(credentials[1].decode("ascii"))
    return ""
