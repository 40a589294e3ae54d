"""The world's loop and its sockets in this process, on a clock of the test's."""

import contextlib
import shutil
import sys
from types import SimpleNamespace

import msgpack
import pytest
from societies import Puppet, hang_ups, until

from atron.core_world.scenario import WorldScenario
from atron.core_world.server import loop
from atron.core_world.server import router as routing
from atron.core_world.server.connections import MOST_AHEAD
from atron.core_world.server.flooding import FIRST_BAN, MOST_UNASKED
from atron.core_world.server.journal import Journal
from atron.core_world.server.sessions import Probe, Sessions
from atron.core_world.world import World
from atron.protocol.keys import Keyring
from atron.runner import starting, world_process
from atron.runner.run_folder import RunFolder
from atron.runner.run_scenario import RunScenario

SESSION = b"s" * 16


class SlowRobot:
    """In place of the router: one robot, which takes that many seconds for each act."""

    def __init__(self, name, seconds, arrival=0):
        self.name, self.seconds, self.arrival, self.now = name, seconds, arrival, 0.0
        self.publisher, self.percept, self.reasons = SimpleNamespace(send=len), None, []

    def say(self, **fields):
        frame = msgpack.packb({"v": 1, "run": "", "tick": 0, "name": self.name} | fields)
        self.send(self.sessions.receive(SESSION, self.name, frame, self.now))

    def send(self, outgoing):
        for message in outgoing:
            if isinstance(message, Probe):
                self.sessions.probed(SESSION, True)
            if (told := msgpack.unpackb(message[1]))["kind"] == "percept":
                self.percept, self.due = told, self.now + self.seconds
            elif told.get("code") == "absent":
                self.reasons.append(told["reason"])
                self.say()

    def poll(self, seconds):
        self.now += seconds + 1e-9
        if self.now >= self.arrival and not self.sessions.is_connected(self.name):
            self.say()

    def collect(self):
        if in_time := self.due <= self.now + routing.LONGEST_WAIT:
            self.say(**{key: self.percept[key] for key in ("run", "tick", "position")})
        self.now = self.due if in_time else self.now + routing.LONGEST_WAIT
        return in_time


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    """Run a world of 100 ticks for that robot, on its clock."""

    def run(robot, deadline=None, **options):
        def serve(options, _):
            with contextlib.closing(Journal(options.folder)) as journal:
                never = SimpleNamespace(yes=False)
                server = loop.Server(options, journal, robot, never, never)
                robot.sessions = server.sessions
                server.run()

        for module in "loop", "pace":
            clock = SimpleNamespace(monotonic=lambda: robot.now)
            monkeypatch.setattr(f"atron.core_world.server.{module}.time", clock)
        monkeypatch.setattr(world_process, "serve", serve)
        config = starting.configure(None, int(robot.name == "r1"), 0, None, None, None, None)
        folder, scenario = RunFolder.create(tmp_path / "run", config), RunScenario.of(config)
        world_process.run_world(folder, scenario, print, deadline, 100, linger=0, **options)

    return run


@pytest.mark.parametrize(("started", "comes"), [(150, True), (0, False)])
def test_the_time_that_the_supervisor_takes_to_compile_counts_against_no_robot(
    run_with, capsys, started, comes
):
    robot = SlowRobot("r1", 0, arrival=200)
    run_with(robot, starting=["r1"], are_started=lambda: robot.now >= started)
    assert bool(robot.percept) == comes
    assert ("r1 has not come in time" in capsys.readouterr().err) != comes


@pytest.mark.parametrize(
    ("name", "seconds", "deadline", "rate", "is_put_out"),
    [
        ("guest", 1.9, None, None, True),
        ("guest", 0.09, None, None, False),
        ("guest", 1.9, None, 0.5, False),
        ("guest", 1.9, 2.0, None, False),
        ("r1", 1.9, None, None, False),
    ],
)
def test_only_a_guest_that_keeps_holding_the_world_up_is_put_out(
    run_with, name, seconds, deadline, rate, is_put_out
):
    run_with(robot := SlowRobot(name, seconds), deadline, rate=rate)
    assert robot.percept
    assert bool(robot.reasons) == is_put_out
    if is_put_out:
        assert "held the world up for 2 s in all" in robot.reasons[0]
        assert robot.now < 2.1 + 100 * 0.1


@pytest.fixture
def world(tmp_path, monkeypatch):
    """Real sockets and sessions, and no ticks."""
    Keyring.create(tmp_path)
    keyring, world = Keyring(tmp_path), SimpleNamespace(now=0.0)
    monkeypatch.setattr(routing, "monotonic", lambda: world.now)
    journal = SimpleNamespace(world=World(WorldScenario(), 0), do=None)
    with routing.Router(keyring) as router:
        router.listen(Sessions(journal, "ab", None, None), None, None)
        world.router, world.key = router, keyring.invite("robot", "ada")
        world.serves_until = lambda socket: until(lambda: router.poll(0.05) or socket.poll(0))
        yield world
    shutil.rmtree(keyring.sockets)


def test_the_connection_is_cut_at_each_ban(world):
    for seconds in FIRST_BAN, 2 * FIRST_BAN:
        with (
            Puppet(world.key, SESSION) as flooder,
            hang_ups(flooder.socket) as cut,
        ):
            flooder.socket.send_multipart([b"?"] * (MOST_UNASKED + 2))
            world.serves_until(flooder.socket)
            assert f"shut out for {seconds:g} s" in flooder.next("refusal", "flood")["reason"]
            world.now += 1
            flooder.send()
            world.serves_until(cut)
        world.now += seconds


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts a connection's bytes")
def test_a_whole_message_clears_a_local_peer_of_all_that_it_has_sent(world):
    connections = world.router.connections
    with (
        Puppet(world.key) as sender,
        hang_ups(sender.socket) as cut,
    ):
        until(lambda: any(known.local for known in connections._open.copy().values()))
        for _ in range(6):
            sender.socket.send(bytes(MOST_AHEAD // 5))
        until(lambda: connections.in_doubt)
        world.serves_until(sender.socket)
        until(lambda: not any(known.ahead for known in connections._open.copy().values()))
        assert not connections.in_doubt
        assert not cut.poll(0)
