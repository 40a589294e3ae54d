"""`atron play`."""

import signal
from typing import Annotated

from typer import Argument, Option

from atron.base.errors import AtronError
from atron.base.process import say
from atron.cli import options
from atron.cli.joining import await_invitation, await_run, check_robot_key
from atron.play.page import PlayPage
from atron.runner import admin


def play(
    name: Annotated[str | None, Argument(help="With --run: your name; else `player`.")] = None,
    run: options.RunToJoin = None,
    invitation: options.Invitation = None,
    port: Annotated[int, Option(help="Of your page; 0 finds a free one.")] = 0,
    host: Annotated[
        str, Option(help="The page's address, such as this machine's for a phone.")
    ] = "127.0.0.1",
) -> None:
    """Be a robot in a running society: sense what it senses, walk, and speak. Ctrl-C ends it."""
    if run:
        name = admin.named(name or "player")
        key = admin.invite(await_run(run), "robot", name, None)
    elif invitation:
        key = check_robot_key(await_invitation(invitation), name)
    else:
        raise AtronError("to play you need --run DIR, or --invitation FILE.")
    page = PlayPage(key, port, host)
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    say(f"Play as {key.name} at {page.address}")
    try:
        page.run()
    finally:
        page.leave()
    if page.player and (result := page.player.result())["judged"]:
        print(f"{result['right']} of {result['judged']} times you said the robots' own word.")
