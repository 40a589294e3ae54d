"""A seccomp filter for what Landlock leaves open: most sockets, and the metadata of files.

The numbers are those of <linux/filter.h>, <linux/seccomp.h>, <linux/audit.h>, <linux/fs.h> and
<asm/unistd.h>.
"""

import ctypes
import errno
import os
import platform
import socket
import struct

from atron.runner.sandbox.landlock import call, libc

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Each call's number on those machines.
_METADATA = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "file_setattr": (469, 469),
}
_NUMBERS = _METADATA | {
    "socket": (41, 198),
    "socketpair": (53, 199),
    "io_uring_setup": (425, 425),
    "ioctl": (16, 29),
    "prlimit64": (302, 261),
    "truncate": (76, 45),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),
}
_IOCTLS = {
    "FS_IOC_SETFLAGS": 0x40086602,
    "FS_IOC_SETVERSION": 0x40087602,
    "EXT4_IOC_SETVERSION": 0x40086604,
    "FS_IOC_FSSETXATTR": 0x401C5820,
    "FS_IOC_ENABLE_VERITY": 0x40806685,
    "FS_IOC_SET_ENCRYPTION_POLICY": 0x800C6613,
    "TIOCSTI": 0x5412,  # These two type into the terminal that it has inherited.
    "TIOCLINUX": 0x541C,
}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL, _MACHINE, _ARGUMENTS = 0, 4, 16  # offsets in `struct seccomp_data`
_ALLOW, _SKIP = 0x7FFF_0000, 0x0005_0000  # The latter's low bits are the call's errno.
_REFUSE = _SKIP | errno.EACCES
_X32_CALLS, _SOCKET_TYPE = 1 << 30, 0xF
_SET_SECCOMP, _FILTER = 22, 2

Step = tuple[int, int, int, int]  # what to do, the steps to skip if so and if not, and a number


def restrict(guard_truncation: bool) -> None:
    """Leave this process local stream sockets only, and no way to change a file's metadata.

    A filter cannot see paths. So that copying a file still works, the calls for metadata succeed
    and do nothing.
    """
    local_streams = [*_refuse_unless(0, socket.AF_UNIX)]
    local_streams += _refuse_unless(1, socket.SOCK_STREAM, _SOCKET_TYPE)
    rules: dict[str, list[Step]] = {name: [_return(_SKIP)] for name in _METADATA} | {
        "socket": local_streams,
        "socketpair": local_streams,
        "io_uring_setup": [_return(_REFUSE)],  # It makes sockets, and sets attributes, unseen.
        "ioctl": [step for request in _IOCTLS.values() for step in _refuse_if(1, request)],
        "prlimit64": _refuse_unless(0, 0),  # the limits of another process
    }
    if guard_truncation:
        rules["truncate"] = [_return(_REFUSE)]
        rules["openat2"] = [_return(_SKIP | errno.ENOSYS)]
        for name, flags in ("open", 1), ("openat", 2):  # O_TRUNC works without the right to write.
            rules[name] = [
                step
                for mode in (os.O_RDONLY, os.O_ACCMODE)
                for step in _refuse_if(flags, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
            ]
    _install(rules)


def _install(rules: dict[str, list[Step]]) -> None:
    """A call is allowed unless its steps return something else."""
    machine = platform.machine()
    program = [(_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, MACHINES[machine]), _return(_REFUSE)]
    program += [(_LOAD, 0, 0, _CALL), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _return(_REFUSE)]
    for name, steps in rules.items():
        if (number := _NUMBERS[name][[*MACHINES].index(machine)]) is not None:
            program += [(_IF_EQUAL, 0, len(steps) + 1, number), *steps, _return(_ALLOW)]
    program.append(_return(_ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    pointer = struct.pack("HP", len(program), ctypes.addressof(code))
    call(libc.prctl, _SET_SECCOMP, _FILTER, pointer, 0, 0)


def _refuse_if(argument: int, value: int, mask: int = 0xFFFF_FFFF) -> list[Step]:
    return [*_masked(argument, mask), (_IF_EQUAL, 0, 1, value), _return(_REFUSE)]


def _refuse_unless(argument: int, value: int, mask: int = 0xFFFF_FFFF) -> list[Step]:
    return [*_masked(argument, mask), (_IF_EQUAL, 1, 0, value), _return(_REFUSE)]


def _masked(argument: int, mask: int) -> list[Step]:
    return [(_LOAD, 0, 0, _ARGUMENTS + 8 * argument), (_AND, 0, 0, mask)]


def _return(verdict: int) -> Step:
    return _RETURN, 0, 0, verdict
