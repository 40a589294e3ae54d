"""What a guest robot can and cannot do to a world that these tests start."""

import math
import sys
import time

import msgpack
import pytest
import zmq
from societies import Puppet, Running, complaint, hang_ups, start, two_free_ports, until

from atron.protocol.codec import ProtocolError
from atron.protocol.controls import ask
from atron.protocol.sockets import LARGEST_FRAME, connect
from atron.runner import admin


@pytest.fixture(scope="module")
def port():
    return two_free_ports()


@pytest.fixture(scope="module")
def run(tmp_path_factory, port):
    path = tmp_path_factory.mktemp("boundaries") / "run"
    options = ["--robots", 2, "--rate", 200, "--ticks", 10**9, "--deadline", 20]
    with Running(path, *options, "--listen", f"127.0.0.1:{port}") as run:
        run.reaches(1)
        yield run
        assert run.comings("r1") == run.comings("r2") == ["joined"]  # Nobody else was harmed.


@pytest.fixture(params=["local", "tcp"])
def place(request, port):
    return ("127.0.0.1", port) if request.param == "tcp" else None


@pytest.fixture
def guest(run):
    with Puppet(run.invite("guest")) as puppet:
        yield puppet.join()
        run.ask("dismiss", name="guest")


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"position": [math.nan, 1]}, "malformed", "position"),
        ({"position": [1e300, 1]}, "malformed", "position"),
        ({"position": [1, 1], "word": 32}, "malformed", "word"),
        ({"position": [1, 1], "word": True}, "malformed", "word"),
        ({"position": [1, 1], "thought": "lion"}, "malformed", "thought"),
        ({"position": [1, 1], "name": "r1"}, "name", "guest"),
        ({"position": [1, 1], "v": 2}, "version", "version 1"),
        ({"position": [1, 1], "run": "x" * 600}, "oversize", "512"),
        ({"do": "pause"}, "malformed", "do"),
    ],
)
def test_a_bad_act_is_refused_with_its_cause_and_nobody_waits(run, guest, fields, code, cause):
    tick = guest.next("percept")["tick"]
    guest.send(tick, **fields)
    assert cause in guest.next("refusal", code)["reason"]
    assert guest.next("percept")["tick"] > tick


def test_stale_duplicate_and_shapeless_messages(run, guest):
    tick = guest.next("percept")["tick"]
    guest.send(tick - 1, position=[1, 1])
    assert guest.next("refusal")["code"] == "stale"
    guest.send(tick, position=[1, 1])
    guest.send(tick, position=[2, 2])
    guest.next("refusal", "stale")
    for frames in [b"\xc1"], [b""], [b"a", b"b", b"c"]:
        guest.socket.send_multipart(frames)
        guest.next("refusal", "malformed")
    guest.next("percept")


def test_a_flood_or_a_huge_frame_costs_only_its_sender(run):
    with Puppet(run.invite("flooder")) as flooder, hang_ups(flooder.socket) as cut:
        flooder.join()
        flooder.socket.send_multipart([b"?"] * 500)
        flooder.next("refusal", "flood")
        until(lambda: flooder.send() or cut.poll(10))
        assert run.state("flooder") == "absent"
    with Puppet(run.invite("giant")) as giant:
        giant.send()
        giant.next("refusal", "wait")
        with hang_ups(giant.socket) as cut:
            giant.socket.send(bytes(LARGEST_FRAME + 1))
            assert cut.poll(30_000)
        run.ask("dismiss", name="giant")
    run.advance(20)


def test_a_name_is_held_by_one_process(run, guest):
    with Puppet(run.invite("guest")) as twin:
        twin.send()
        assert twin.next("refusal")["code"] == "taken"
    with Puppet(run.invite("guest"), session=b"r1") as impostor:
        impostor.send()
        assert impostor.next("refusal")["code"] == "session"
    guest.next("percept")


def test_a_second_process_for_a_name_ends_with_one_message(run, atron_command, tmp_path):
    twin = atron_command("robot", "r1", "--run", run.path, "--home", tmp_path)
    assert "another process is r1" in complaint(twin)


def test_only_an_issued_key_gets_in(run, place):
    invitation = run.invite(f"keyed-{bool(place)}", at=place)
    public, secret = (key.decode() for key in zmq.curve_keypair())
    forged = invitation.model_copy(update={"public_key": public, "secret_key": secret})
    borrowed = invitation.model_copy(update={"secret_key": secret})
    with (
        Puppet(invitation) as invited,
        Puppet(forged) as stranger,
        Puppet(borrowed) as borrower,
        zmq.Context.instance().socket(zmq.DEALER) as keyless,
    ):
        keyless.linger = 0
        keyless.connect(invitation.world)
        sockets = stranger.socket, borrower.socket, keyless
        for shut_out in sockets:
            if shut_out.poll(0, zmq.POLLOUT):
                shut_out.send(b"?", zmq.NOBLOCK)
        invited.join().next("percept")
        assert not any(shut_out.poll(100) for shut_out in sockets)

        admin.revoke(run.folder, "robot", invitation.name)
        invited.next("refusal", "absent")
        invited.send()
        assert not invited.socket.poll(200)
    assert run.invite(invitation.name).secret_key != invitation.secret_key


def test_a_robot_cannot_listen_and_a_monitor_cannot_steer(run, place):
    robot, monitor = run.invite("spy", at=place), run.invite("watcher", "monitor", at=place)
    with (
        connect(zmq.SUB, robot.feed, robot, 2**26) as spy,
        connect(zmq.SUB, monitor.feed, monitor, 2**26) as watcher,
    ):
        spy.subscribe(b"")
        watcher.subscribe(b"")
        for _ in range(10):
            assert watcher.poll(30_000)
            watcher.recv()
        assert not spy.poll(0)
    assert ask(monitor, "fetch", 30, tick=1).records
    with pytest.raises(ProtocolError, match="not steer"):
        ask(monitor, "pause", 30)
    with pytest.raises(ProtocolError):
        ask(robot, "fetch", 30, tick=1)
    assert not run.ask("status").paused


def test_a_revoked_monitor_hears_no_more(run, place):
    key = run.invite("former", "monitor", at=place)
    with connect(zmq.SUB, key.feed, key, 2**26) as feed:
        feed.subscribe(b"")
        assert feed.poll(30_000)
        admin.revoke(run.folder, "monitor", "former")
        until(lambda: not (feed.poll(1000) and feed.recv()), 20)
    run.advance(20)  # The run's own monitor has found its way back.


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts a connection's bytes")
@pytest.mark.parametrize("role", ["robot", "monitor"])
def test_a_message_without_end_is_cut_off_before_it_fills_the_world(run, place, role):
    key = run.invite(f"endless-{bool(place)}", role, at=place)
    kind, address = (zmq.DEALER, key.world) if role == "robot" else (zmq.XSUB, key.feed)
    world, part = run.process("world"), zmq.Frame(b"?" * (LARGEST_FRAME - 100))
    before = world.memory_info().rss
    with (
        connect(kind, address, key, 2**26) as socket,
        hang_ups(socket) as cut,
    ):
        socket.send_multipart([part] * 8000, copy=False)  # 2 GB, of one shared frame
        assert cut.poll(30_000)
    assert world.memory_info().rss < before + 200 * 2**20
    run.advance(20)


def test_nothing_private_is_open_to_other_users_or_in_a_log(run):
    keyring = run.folder.keyring()
    for folder in keyring.sockets, run.path, run.folder.world, run.folder.home("r1"):
        assert folder.stat().st_mode & 0o077 == 0
    told = run.output.read_text() + (run.path / "world.jsonl").read_text()
    assert keyring.invite("robot", "r1").secret_key not in told
    assert keyring.world_secret().decode() not in told


def test_every_frame_of_a_real_robot_holds_only_envelope_position_and_word(run, port, tmp_path):
    """The robot's invitation leads to a relay, which reads all that it passes on to the world."""
    real = run.invite("overheard", at=("127.0.0.1", port))
    public, secret = zmq.curve_keypair()
    with Puppet(real) as upstream, zmq.Context.instance().socket(zmq.ROUTER) as relay:
        relay.linger, relay.curve_secretkey, relay.curve_server = 0, secret, True
        address = f"tcp://127.0.0.1:{relay.bind_to_random_port('tcp://127.0.0.1')}"
        detour = real.model_copy(update={"world": address, "world_key": public.decode()})
        robot = start(
            "robot", "--home", tmp_path, env={"ATRON_INVITATION": detour.model_dump_json()}
        )
        run.ask("rate", rate=None)
        try:
            _pass_on(relay, upstream.socket, sent := [], 400)
            relay.send_multipart([sent[-1][0], b"\x81\xa4kind\xa7percept"])  # It survives this.
            relay.send_multipart([sent[-1][0], b"\xc1"])
            _pass_on(relay, upstream.socket, sent, 500)
        finally:
            run.ask("rate", rate=200)
            run.ask("dismiss", name="overheard")
            relay.close()  # Its world is now down.
            asked = time.monotonic()
            robot.terminate()
        assert robot.wait(30) == 0
        assert time.monotonic() - asked < 2

    messages = [msgpack.unpackb(frame) for _, frame in sent]
    envelope = {"v", "run", "tick", "name"}
    assert {frozenset(message) for message in messages} == {
        frozenset(envelope),
        frozenset(envelope | {"position", "word"}),
    }
    assert {(m["v"], m["name"]) for m in messages} == {(1, "overheard")}
    assert {message["run"] for message in messages} == {"", run.folder.config.run}
    acts = [message for message in messages if "position" in message]
    assert all([type(number) for number in act["position"]] == [float, float] for act in acts)
    assert {None} < {act["word"] for act in acts} <= {None, *range(32)}


def _pass_on(relay, upstream, sent, count):
    """Relay both ways, until the robot has `sent` that many messages."""
    while len(sent) < count:
        ready, _, _ = zmq.select([relay, upstream], [], [], 60)
        assert ready
        if relay in ready:
            sent.append(relay.recv_multipart())
            upstream.send(sent[-1][1])
        if upstream in ready:
            relay.send_multipart([sent[-1][0], upstream.recv()])
