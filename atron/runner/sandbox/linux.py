"""Linux's means for a process to give up rights for good: Landlock, and a seccomp filter.

The numbers are those of <linux/landlock.h>, <linux/prctl.h>, <linux/filter.h> and <linux/audit.h>.
"""

import contextlib
import ctypes
import errno
import os
import platform
import socket
import struct
import sys
from collections.abc import Callable, Iterable

EXECUTE, WRITE, READ, LIST, CONNECT = 1, 2, 4, 8, 1 << 16
KEEP_HOUSE = ~(1 << 6 | 0b111 << 10)  # all but making devices, pipes and symbolic links

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _IO_URING_SETUP = 444, 445, 446, 425
_ASK_VERSION, _PATH_BENEATH, _NET_PORT, _CONNECT_TCP, _BOTH = 1, 1, 2, 2, 3
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many there are, from each version on
_PORTS_SINCE, _SIGNALS_SINCE = 4, 6
_SET_SECCOMP, _NO_NEW_PRIVILEGES, _FILTER = 22, 38, 2
_MACHINES = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}  # its code, and socket(2)

_libc = ctypes.CDLL(None, use_errno=True)


def landlock_version() -> int:
    """0 if there is none."""
    if sys.platform != "linux":
        return 0
    return max(0, _libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION))


def keep_only(grants: Iterable[tuple[str | os.PathLike[str], int]], port: int | None) -> None:
    """Keep these rights on these paths and all below them, and of the network that TCP port.

    Other processes are out of reach too. An older Landlock forbids as much of this as it can.
    """
    version = landlock_version()
    known = (1 << max(count for since, count in _FILE_RIGHTS.items() if since <= version)) - 1
    handled = known, _BOTH * (version >= _PORTS_SINCE), _BOTH * (version >= _SIGNALS_SINCE)
    rules = _call(_libc.syscall, _CREATE_RULESET, struct.pack("3Q", *handled), 24, 0)
    for path, rights in grants:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:  # Else it is not kept.
            stack.callback(os.close, place := os.open(path, os.O_PATH))
            rule = struct.pack("=Qi", rights & known, place)
            _call(_libc.syscall, _ADD_RULE, rules, _PATH_BENEATH, rule, 0)
    if port and version >= _PORTS_SINCE:
        _call(_libc.syscall, _ADD_RULE, rules, _NET_PORT, struct.pack("2Q", _CONNECT_TCP, port), 0)
    _call(_libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call(_libc.syscall, _RESTRICT_SELF, rules, 0)
    os.close(rules)
    if not port and platform.machine() in _MACHINES:
        _keep_local_sockets_only(*_MACHINES[platform.machine()])


def _keep_local_sockets_only(machine: int, socket_call: int) -> None:
    """Landlock knows TCP only from Linux 6.7 on, and lets Multipath TCP through."""
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    program = [  # what to do, the steps to skip if so, those to skip if not, and a number
        (load, 0, 0, 4),  # the call's machine
        (if_equal, 0, 6, machine),
        (load, 0, 0, 0),  # its number
        (if_at_least, 4, 0, 1 << 30),  # the x32 calls
        (if_equal, 3, 0, _IO_URING_SETUP),  # which makes sockets in its own way
        (if_equal, 0, 3, socket_call),
        (load, 0, 0, 16),  # its first argument
        (if_equal, 1, 0, socket.AF_UNIX),
        (answer, 0, 0, 0x0005_0000 | errno.EACCES),
        (answer, 0, 0, 0x7FFF_0000),  # allowed
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    filter_ = struct.pack("HP", len(program), ctypes.addressof(code))
    _call(_libc.prctl, _SET_SECCOMP, _FILTER, filter_, 0, 0)


def _call(function: Callable[..., int], *arguments: int | bytes) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(f"cannot confine a mind: {os.strerror(ctypes.get_errno())}")
    return result
