"""Loading the kernels. The first time ever they are compiled, which the user should be told."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from numba.core import event

from atron.base.kernel_cache import cache_folder, cache_is_writable
from atron.base.kernel_digest import check_unchanged
from atron.base.process import say
from atron.robot.interface import warm_up

_COMPILE_WORLD = "from atron.core_world.server.loop import warm_up; warm_up()"


class _FirstTime(event.Listener):  # type: ignore[misc]
    def __init__(self, world_too: bool) -> None:
        self.world_too, self.noticed = world_too, False
        self.beside: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        if self.noticed:
            return
        self.noticed = True
        if not cache_is_writable():
            say(
                f"Compiling the world and the mind. {cache_folder()} cannot be written, so this "
                "happens at every start. Set NUMBA_CACHE_DIR to a folder that can."
            )
            return
        say("Compiling the world and the mind. This takes some seconds, the first time only.")
        if self.world_too:
            command = [sys.executable, "-P", "-c", _COMPILE_WORLD]
            self.beside = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def on_end(self, _: object) -> None:
        pass


def load_kernels(world_too: bool = False) -> None:
    """Load the mind's. If they must be compiled, the world's can be on another core meanwhile."""
    check_unchanged()
    with event.install_listener("numba:compile", _FirstTime(world_too)) as first_time:
        warm_up()
    if first_time.beside:
        first_time.beside.wait()


@contextlib.contextmanager
def without_blas() -> Iterator[None]:
    """numba loads SciPy's wherever it is found. No kernel needs it, and it slows each fork."""
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["scipy.linalg"]


def _compile_for_containers() -> None:
    """All that a world, a robot and the view of a mind need."""
    from atron.core_world.server import loop
    from atron.robot.mind import Mind
    from atron.robot.portrait import describe

    loop.warm_up()
    warm_up()
    mind = Mind(0)
    mind.word_for("A")
    mind.state["step_to"], mind.state["step_goal"] = 0, 1  # so that it has a way to work out
    describe(mind)


if __name__ == "__main__":
    _compile_for_containers()
