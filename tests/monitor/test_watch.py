"""The real monitor against a real world, which starts late, dies, and loses ticks."""

import asyncio
import os

from societies import Running, lines, undisturbed

from atron.base.process import Signalled
from atron.monitor.log import Log
from atron.monitor.watch import Monitor, Watch
from atron.runner import starting
from atron.runner.run_folder import RunFolder


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


async def test_its_log_follows_the_world_back_and_never_holds_two_histories(tmp_path, capsys):
    folder = RunFolder.create(tmp_path / "run", starting.configure(None, 0, 0, None, *[None] * 3))
    folder.make_keys()
    key = folder.keyring().invite("operator", "monitor")
    monitor = Monitor(Watch(key, folder.path, narrate=True), Signalled())
    watching = asyncio.create_task(monitor.run(lambda: None))

    with Running(folder.path, "--rate", 100, command="world") as world:
        await until(lambda: folder.logged() > 30)
        await monitor.subscriber.ask("pause", patience=30)
        thunder = {"change": "weather", "weather": "thunder"}
        changed = (await monitor.subscriber.ask("change", patience=30, change=thunder)).tick + 1
        await monitor.subscriber.ask("step", patience=30)
        await until(lambda: folder.logged() == changed)
        world.launcher.kill()
        await until(lambda: monitor.subscriber.world is None)
    os.truncate(folder.world / "0.journal", 100)
    with Running(folder.path, "--ticks", 1500, command="world"):
        await asyncio.wait_for(watching, 120)

    assert lines(folder.path) == undisturbed(1500, robots=0)
    (aside,) = folder.path.glob("set-aside/*")
    assert next(Log(aside).ticks(changed))["weather"] == "thunder"
    told = capsys.readouterr()
    assert f"are now in {aside}" in told.err
    assert "weather: thunder" in told.out
