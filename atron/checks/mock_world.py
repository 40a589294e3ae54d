"""A stand-in for the world. It starts a robot's program, and sends it only what a check says."""

import contextlib
import os
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import zmq
from zmq.utils.monitor import recv_monitor_message

from atron.base.errors import AtronError
from atron.base.storage import write_whole
from atron.protocol.codec import VERSION, ProtocolError, pack
from atron.protocol.keys import Keyring
from atron.protocol.messages import FromRobot, from_robot
from atron.protocol.sockets import Socket, authenticate, listen

POLL_MILLISECONDS = 50
SHOWN_BYTES = 2000  # of the end of the program's output
_REJECTED = (
    zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


class FaultError(Exception):
    """What the robot got wrong."""


class MockWorld:
    """One start of the program, with a new home and a new key."""

    def __init__(self, command: Sequence[str], over_tcp: bool) -> None:
        self.name = f"guest-{secrets.token_hex(2)}"  # A name or run that is built in must fail.
        self.run = secrets.token_hex(8)
        self.session = b""
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="atron-")))
            Keyring.create(self._folder / "keys")
            self._keyring = Keyring(self._folder / "keys")
            self._address = "tcp://127.0.0.1:*" if over_tcp else self._keyring.addresses()[0]
            stack.callback(self._close)
            self._open()
            self.process = self._start(command)
            stack.callback(self._kill)
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def send(self, kind: str, **fields: Any) -> None:
        envelope = {"v": VERSION, "kind": kind} | ({} if kind == "refusal" else {"run": self.run})
        self.send_frame(pack(envelope | fields))

    def send_frame(self, frame: bytes) -> None:
        self._socket.send_multipart([self.session, frame])

    def receive(self, seconds: float) -> FromRobot | None:
        """The next message, checked as the world checks it; None if none comes in that time."""
        limit = time.monotonic() + seconds
        while not self._socket.poll(POLL_MILLISECONDS):
            if (code := self.process.poll()) is not None:
                raise FaultError(f"the program ended, with status {code}")
            if time.monotonic() > limit:
                return None
        self.session, *frames = self._socket.recv_multipart()
        if len(frames) > 1:
            raise FaultError(f"a message is one frame from a DEALER socket, not {len(frames)}")
        try:
            message = from_robot(frames[0])
        except ProtocolError as error:
            raise FaultError(f"{error} (in the message {frames[0]!r:.120})") from None
        if message.goodbye:
            raise FaultError("it said goodbye, though nobody had asked it to stop")
        if message.name != self.name:
            raise FaultError(f"it calls itself {message.name!r}, and was invited as {self.name!r}")
        return message

    def restart(self) -> None:
        """Hang up and come back as another run, as a new world at the same address would."""
        self._close()
        self._open()
        self.run = secrets.token_hex(8)

    def first_message(self, seconds: float) -> FromRobot:
        """If there is none, the fault says how far the program came."""
        limit, events = time.monotonic() + seconds, 0
        while not (message := self.receive(0)):
            while self._handshakes.poll(0):
                events |= recv_monitor_message(self._handshakes)["event"]
            if events & _REJECTED and not events & zmq.EVENT_HANDSHAKE_SUCCEEDED:
                how = "CURVE" if self._address.startswith("tcp") else "PLAIN"
                raise FaultError(f"it failed the handshake; it needs a DEALER with its {how} keys")
            if time.monotonic() > limit:
                where = "`world` of the invitation, whose file ATRON_INVITATION names"
                how = "connected, and sent nothing" if events else f"did not connect to {where}"
                raise FaultError(f"within {seconds:g} s it {how}")
        return message

    def output(self) -> str:
        with (self._folder / "output").open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - SHOWN_BYTES))
            return file.read(SHOWN_BYTES).decode(errors="replace").strip()

    def signal(self, number: signal.Signals) -> None:
        """Its whole process group gets it, since the command may be a wrapper round the robot."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def _start(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        invitation = self._keyring.invite("robot", self.name)
        file, home = self._folder / "invitation.json", self._folder / "home"
        text = invitation.model_copy(update={"world": self._address}).model_dump_json()
        write_whole(file, text.encode())
        home.mkdir()
        environment = os.environ | {"ATRON_INVITATION": str(file), "ATRON_HOME": str(home)}
        try:
            with (self._folder / "output").open("wb") as output:
                return subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
        except OSError as error:
            raise AtronError(f"cannot start {command[0]}: {error.strerror}.") from None

    def _kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.process.wait()

    def _open(self) -> None:
        self._context: zmq.Context[Socket] = zmq.Context()
        authenticate(self._context, self._keyring)
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.router_handover = True
        self._handshakes = self._socket.get_monitor_socket(
            _REJECTED | zmq.EVENT_HANDSHAKE_SUCCEEDED
        )
        self._handshakes.rcvhwm = 0
        listen(self._socket, [self._address], self._keyring, "robot")
        self._address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def _close(self) -> None:
        self._socket.disable_monitor()
        self._handshakes.close(0)
        self._socket.close(0)
        self._context.term()
        with contextlib.suppress(OSError):
            (self._keyring.sockets / "world").unlink(missing_ok=True)
            self._keyring.sockets.rmdir()
