"""Standard streams on which no command can go wrong, whatever they are connected to."""

import contextlib
import io
import os
import re
import sys

_CONTROL = r"([\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])"
_STYLE_OR_PROGRESS = r"\x1b\[(?:[\d;]*m|1A|2K|\?25[hl])|"  # all that rich and typer send


class _Output(io.TextIOWrapper):
    """It writes control characters as escapes, which mean the same inside JSON and TOML."""

    def __init__(self, stream: object, errors: str) -> None:
        assert isinstance(stream, io.TextIOWrapper)
        styled = stream.isatty() or bool(os.environ.get("FORCE_COLOR"))
        self._unsafe = re.compile(_STYLE_OR_PROGRESS * styled + _CONTROL)
        buffering = stream.line_buffering, stream.write_through
        file = open(stream.fileno(), "wb", 0 if stream.write_through else -1, closefd=False)  # noqa: SIM115
        super().__init__(file, stream.encoding, errors, None, *buffering)

    def write(self, text: str) -> int:
        try:
            super().write(self._unsafe.sub(_escaped, text))
        except OSError as error:
            self._failed(error)
        return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._failed(error)

    def _failed(self, error: OSError) -> None:
        raise OSError(error.errno, error.strerror, "standard output") from None


class _Messages(_Output):
    def _failed(self, error: OSError) -> None:
        """A message that cannot be shown is no reason to stop a run."""


def guard() -> None:
    """Replace the process's own streams. A closed one becomes /dev/null."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # Else the next file to be opened would get its output.
            discard(number)
            setattr(sys, name, open(number, "r+", closefd=False))  # noqa: SIM115
    if sys.stdout is sys.__stdout__:
        sys.stdout = _Output(sys.stdout, "replace")  # Not every terminal has ●○ and kana.
    if sys.stderr is sys.__stderr__:
        sys.stderr = _Messages(sys.stderr, "backslashreplace")


def discard(descriptor: int) -> None:
    """Point it at /dev/null, for child processes too."""
    if (null := os.open(os.devnull, os.O_RDWR)) != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)


def finish() -> None:
    """Write what is left, or raise. Python would try once more as it ends, with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        discard(1)
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        raise


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[1]):04x}" if found[1] else found[0]
