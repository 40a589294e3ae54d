"""Each check must be able to fail: the example robot is broken in one way at a time."""

import sys
from pathlib import Path

import pytest
from societies import complaint

from atron.checks import conformance
from atron.checks.conformance import Checks, run_checks

BARE = Path(__file__).parents[2] / "examples/bare_robot.py"
ANSWER = "socket.send(msgpack.packb(envelope | act))"
HELLO = "socket.send(msgpack.packb(envelope))"

# what the fault says: (the check that finds it, sound code, broken code)
BREAKS = {
    "failed the handshake": ("says_hello", '["world"].startswith("tcp://")', '["v"] == 0'),
    "routing id": ("says_hello", "token_hex(16)", "token_hex(2)"),
    "was invited as": ("says_hello", 'invitation["name"]', '"r1"'),
    "said goodbye": ("says_hello", '"v": 1,', '"v": 1, "goodbye": True,'),
    "one frame": ("says_hello", f"{HELLO}  #", 'socket.send_multipart([b"", b"hello"])  #'),
    "<= 31 - at `$.word`": ("answers_percepts", "if echoes else None", "if 0 else 32"),
    "mood": ("answers_percepts", '{"position": goal,', '{"mood": 1, "position": goal,'),
    "with tick 0": ("answers_percepts", "envelope | act", 'envelope | act | {"tick": 0}'),
    "no act came": ("answers_percepts", ANSWER, "pass"),
    "sent an act after": ("speaks_when_asked", ANSWER, f"{ANSWER}; {ANSWER}"),
    "needless messages": ("speaks_when_asked", "socket.poll(1000)", "socket.poll(0)"),
    "the program ended": ("answers_any_percept", "    echoes =", "    1 / (x + y)\n    echoes ="),
    "and then with": (
        "repeats_its_act",
        "envelope | act",
        'envelope | act | {"word": secrets.randbelow(32)}',
    ),
    "with status 1": ("ignores_nonsense", "except ValueError", "except KeyError"),
    "refusal `absent`": ("returns_from_absence", 'code == "absent"', 'code == "gone"'),
    "started anew": ("finds_a_new_world", "socket.poll(1000)", "socket.poll()"),
    "still running": ("stops", "import sys", "import sys, signal; signal.signal(15, lambda *_: 0)"),
}
SILENCES = {"no act came": 0.3, "refusal `absent`": 1.3, "started anew": 0.5}


@pytest.mark.parametrize("told", BREAKS)
def test_a_broken_robot_is_told_what_it_gets_wrong(tmp_path, monkeypatch, told):
    check, sound, broken = BREAKS[told]
    source = BARE.read_text().replace("% 4 == 0:", "% 10**6 == 0:")
    assert sound in source
    (tmp_path / "broken.py").write_text(source.replace(sound, broken))

    def pace(checks):
        """What never comes is waited for briefly, and what does, for long."""
        if told in SILENCES:
            checks.deadline = checks.patience = SILENCES[told]

    tried = [Checks.says_hello, pace, getattr(Checks, check)]
    tried = tried[:1] if check == "says_hello" else tried
    monkeypatch.setattr(conformance, "CHECKS", tried)
    monkeypatch.setattr(conformance, "STOP_SECONDS", 0.2)
    monkeypatch.setattr(conformance, "QUIET_SECONDS", 30 if check == "speaks_when_asked" else 0.2)
    *before, last = run_checks([sys.executable, tmp_path / "broken.py"], 30, 60)
    assert all(finding.passed for finding in before)
    assert (last.passed, last.rule) == (False, tried[-1].__doc__)
    assert told in last.fault


def test_the_example_passes_and_imports_nothing_of_ours(atron_command):
    alone = "import runpy, sys; sys.modules['atron'] = sys.modules['numpy'] = None; "
    program = [sys.executable, "-c", alone + f"runpy.run_path({str(BARE)!r}, run_name='__main__')"]
    done = atron_command("check-robot", "--deadline", 30, "--", *program)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "9 of 9 checks passed.")


def test_the_built_in_robot_passes_on_a_local_socket():
    findings = list(run_checks([sys.executable, "-m", "atron", "robot"], 30, 120, over_tcp=False))
    assert [finding for finding in findings if not finding.passed] == []


def test_a_program_that_fails_or_is_missing_is_reported(atron_command):
    done = atron_command("check-robot", "--", sys.executable, "-c", "1 / 0")
    assert done.returncode == 1
    assert "| ZeroDivisionError" in done.stdout
    assert "8 could not be tried" in done.stdout
    assert "cannot start" in complaint(atron_command("check-robot", "--", "./no-such-robot"))
