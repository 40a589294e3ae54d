"""What all commands do with a full, closed or gullible output."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest
from societies import complaint

ATRON = [sys.executable, "-m", "atron"]
NAME = "a\x1b]0;title\x07\x1b[31m\x9b2J"


def shell(line, cwd):
    script = f'atron() {{ "{sys.executable}" -m atron "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, cwd=cwd)


@pytest.mark.parametrize("command", ["--help", "scenario schema", "scenario --help"])
def test_a_full_output_is_one_message(command, tmp_path):
    done = shell(f"atron {command} > /dev/full", tmp_path)
    assert done.stderr == complaint(done) + "\n"
    assert complaint(done) == "atron: standard output: No space left on device."


def test_a_reader_that_leaves_gets_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ATRON, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("streams", ["2>&- <&-", "2> /dev/full"])
def test_a_run_needs_no_place_for_its_messages(streams, tmp_path):
    done = shell(f"atron run --robots 1 --ticks 20 --json --out run {streams}", tmp_path)
    assert (done.returncode, json.loads(done.stdout)["ticks"]) == (0, 20)
    refused = shell(f"atron nothing {streams}", tmp_path)
    assert (refused.returncode, refused.stdout) == (2, "")


def test_a_path_that_the_system_refuses_is_one_message(atron_command):
    assert "File name too long" in complaint(atron_command("scenario", "check", "x" * 300))


def test_names_cannot_steer_a_terminal_and_stay_whole_in_data(tmp_path, atron_command):
    file = tmp_path / "odd.toml"
    file.write_text(f'[things.{json.dumps(NAME)}]\nattributes = "AB"\n')
    near, far = pty.openpty()
    for more in [], ["--set", "field=1"], ["--json"]:
        subprocess.run([*ATRON, "scenario", "check", file, *more], stdout=far, stderr=far)
    os.close(far)
    shown = os.read(near, 2**16).decode()
    os.close(near)
    assert "a?]0;title??[31m?2J" in shown
    assert shown.replace("\r\n", "").isprintable()
    assert NAME in json.loads(atron_command("scenario", "check", file, "--json").stdout)["things"]
    assert NAME in tomllib.loads(atron_command("scenario", "new", "--from", file).stdout)["things"]
