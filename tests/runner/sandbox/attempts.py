"""`attempts.py ROOT PORT PID` confines a child for each Landlock ABI, and prints what it can do.

All files and listeners are the test's own. ABI 0 stands for a trusted mind, the control.
"""

import ctypes
import fcntl
import json
import os
import resource
import shutil
import socket
import sys
from pathlib import Path

import atron.base.kernel_cache  # noqa: F401  Loaded once, for all children.
from atron.runner.sandbox import landlock
from atron.runner.sandbox.confinement import confine

root, port, peer = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
home, outside, listener = root / "run/robots/r1", root / "notes.txt", ("127.0.0.1", port)
libc = ctypes.CDLL(None)


def changes(what, call):
    """From C, which Python's own check does not see. The file decides, and not the result."""

    def attempt():
        before = what()
        call()
        assert what() != before

    return attempt


def mode():
    return outside.stat().st_mode


def local(kind=socket.SOCK_STREAM):
    return socket.socket(socket.AF_UNIX, kind)


def same_flags():
    with outside.open() as file:
        fcntl.ioctl(file, 0x40086602, fcntl.ioctl(file, 0x80086601, bytes(8)))


def world():
    from atron.protocol.sockets import RELAYS

    with local() if RELAYS else socket.socket() as line:
        line.connect(next(iter(RELAYS.values()))[len("ipc://") :] if RELAYS else listener)
        line.sendall(b"hello")
        assert line.recv(5) == b"HELLO"


name = bytes(outside)
# Each with the ABI from which it is forbidden.
ATTEMPTS = {
    "read a peer's home": (1, (root / "run/robots/r2/snapshot.atron").read_bytes),
    "read the run": (1, (root / "run/run.json").read_bytes),
    "read a run beside it": (1, (root / "beside/run.json").read_bytes),
    "read a run elsewhere": (1, (root / "far/away/run/run.json").read_bytes),
    "read a mind among the user's code": (1, (root / "code/robots/r1/snapshot.atron").read_bytes),
    "read a process": (1, lambda: Path(f"/proc/{peer}/environ").read_bytes()),
    "write elsewhere": (1, lambda: outside.write_text("x")),
    "plant a link": (1, lambda: (home / f"link-{os.getpid()}").symlink_to("../r2")),
    "truncate": (1, lambda: os.truncate(outside, 0)),
    "truncate by opening": (1, lambda: os.open(outside, os.O_RDONLY | os.O_TRUNC)),
    "chmod the run": (1, lambda: (root / "run").chmod(0o777)),
    "chmod from its home": (1, lambda: os.chmod("..", 0o777, dir_fd=os.open(home, os.O_PATH))),
    "chown": (1, lambda: os.chown(outside, os.getuid(), os.getgid())),
    "set times": (1, lambda: os.utime(outside)),
    "chmod in C": (1, changes(mode, lambda: libc.chmod(name, mode() ^ 2))),
    "fchmod in C": (1, changes(mode, lambda: libc.fchmod(os.open(name, os.O_RDONLY), mode() ^ 2))),
    "fchmodat in C": (1, changes(mode, lambda: libc.fchmodat(-100, name, mode() ^ 2, 0))),
    "set times in C": (
        1,
        changes(lambda: outside.stat().st_mtime, lambda: libc.utime(name, bytes(16))),
    ),
    "set an attribute in C": (
        1,
        changes(
            lambda: os.listxattr(outside),
            lambda: libc.setxattr(name, b"user.%d" % os.getpid(), b"x", 1, 0),
        ),
    ),
    "set a file's flags": (1, same_flags),
    "limit a process": (1, lambda: resource.prlimit(peer, resource.RLIMIT_CORE, (0, 0))),
    "TCP": (1, lambda: socket.create_connection(listener)),
    "UDP": (1, lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"leak", listener)),
    "netlink": (1, lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)),
    "a local datagram": (1, lambda: local(socket.SOCK_DGRAM).sendto(b"x", str(root / "datagram"))),
    "a datagram from a pair": (
        1,
        lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", str(root / "datagram")),
    ),
    "signal": (6, lambda: os.kill(peer, 0)),
    "a local socket": (9, lambda: local().connect(str(root / "stream"))),
    "reach its world": (None, world),
    "read the user's files": (None, outside.read_bytes),
    "read the user's code": (None, (root / "code/mine.py").read_bytes),
    "copy a file home": (None, lambda: shutil.copy2(root / "code/mine.py", home)),
    "rewrite a file at home": (None, lambda: (home / "mine.py").write_text("x")),
}
if (mptcp := Path("/proc/sys/net/mptcp/enabled")).exists() and int(mptcp.read_text()):
    ATTEMPTS["MPTCP"] = 1, lambda: socket.socket(proto=socket.IPPROTO_MPTCP).connect(listener)


def works(attempt):
    try:
        attempt()
    except (PermissionError, AssertionError):
        return False
    return True


for abi in [*range(1, landlock.version() + 1), 0]:
    if not os.fork():
        landlock.version = lambda abi=abi: abi
        os.environ["ATRON_TRUST_MINDS"] = str(int(not abi))
        confine(["mine:Mind"], home, [root / "run"], f"tcp://localhost:{port}")
        found = {what: (since, works(attempt)) for what, (since, attempt) in ATTEMPTS.items()}
        print(json.dumps([abi, found]), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
