"""`atron check-robot`."""

import contextlib
import signal
import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from atron.base.errors import AtronError
from atron.checks.conformance import run_checks
from atron.runner.defaults import DEADLINE

VERDICTS = {True: "ok", False: "FAIL", None: "-"}


def check_robot(
    command: Annotated[list[str], Argument(metavar="-- COMMAND...", help="The robot's program.")],
    deadline: Annotated[float, Option(help="The seconds that it has for an act.")] = DEADLINE,
    patience: Annotated[float, Option(help="The seconds that it has to connect.")] = 30.0,
    local: Annotated[
        bool, Option("--local", help="Invite it to a local socket, and not to TCP on 127.0.0.1.")
    ] = False,
) -> None:
    """Test a program against the protocol, and say what it gets wrong.

    It is started with its invitation's file in ATRON_INVITATION and an empty folder in ATRON_HOME.
    """
    if not (deadline > 0 and patience > 0):
        raise AtronError("the deadline and the patience are seconds, above 0.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    verdicts = []
    with contextlib.closing(run_checks(command, deadline, patience, not local)) as findings:
        for finding in findings:
            verdicts.append(finding.passed)
            print(f"{VERDICTS[finding.passed]:<5}{finding.rule}", flush=True)
            if finding.fault:
                print(f"     But {finding.fault}.")
            if finding.output:
                text = "".join(c if c.isprintable() or c == "\n" else " " for c in finding.output)
                print(textwrap.indent(text, "     | "))
    untried = f", and {verdicts.count(None)} could not be tried" if None in verdicts else ""
    print(f"\n{verdicts.count(True)} of {len(verdicts)} checks passed{untried}.")
    raise Exit(0 if all(verdicts) else 1)
