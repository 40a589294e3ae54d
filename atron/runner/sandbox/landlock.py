"""Landlock: a process gives up, for good, its rights on files, local sockets and other processes.

The numbers are those of <linux/landlock.h>, <linux/capability.h> and <linux/prctl.h>.
"""

import contextlib
import ctypes
import os
import struct
import sys
from collections.abc import Callable, Iterable

EXECUTE, WRITE, READ, LIST, TRUNCATE, CONNECT = 1, 2, 4, 8, 1 << 14, 1 << 16
MANAGE_FILES = ~(1 << 6 | 0b111 << 10)  # all but making devices, pipes and symbolic links
TRUNCATION_SINCE = 3

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _BOTH = 1, 1, 3
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}  # how many there are, from each version on
_TCP_SINCE, _SIGNALS_SINCE = 4, 6
_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION, _DAC_OVERRIDE = 0x20080522, 1 << 1

libc = ctypes.CDLL(None, use_errno=True)


def version() -> int:
    """The ABI that this system offers; 0 if it has no Landlock."""
    if sys.platform != "linux":
        return 0
    return max(0, libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION))


def keep_only(grants: Iterable[tuple[str | os.PathLike[str], int]], abi: int) -> None:
    """Keep these rights on these paths and all below them. An older `abi` takes fewer away."""
    known = (1 << max(count for since, count in _FILE_RIGHTS.items() if since <= abi)) - 1
    handled = known, _BOTH * (abi >= _TCP_SINCE), _BOTH * (abi >= _SIGNALS_SINCE)
    rules = call(libc.syscall, _CREATE_RULESET, struct.pack("3Q", *handled), 24, 0)
    for path, rights in grants:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:  # Else it is not kept.
            stack.callback(os.close, place := os.open(path, os.O_PATH))
            rule = struct.pack("=Qi", rights & known, place)
            call(libc.syscall, _ADD_RULE, rules, _PATH_BENEATH, rule, 0)
    call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    call(libc.syscall, _RESTRICT_SELF, rules, 0)
    os.close(rules)
    _drop_capabilities()


def _drop_capabilities() -> None:
    """Some of root's get past Landlock. It keeps the one by which it opens others' files."""
    header, held = struct.pack("Ii", _CAPABILITY_VERSION, 0), ctypes.create_string_buffer(24)
    libc.capget(header, held)
    kept = struct.unpack_from("I", held)[0] & _DAC_OVERRIDE
    call(libc.capset, header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def call(function: Callable[..., int], *arguments: int | bytes) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(f"cannot confine a mind: {os.strerror(ctypes.get_errno())}")
    return result
