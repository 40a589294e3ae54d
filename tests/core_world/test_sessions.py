"""The two ends of the protocol, joined by lists in place of sockets, on a clock of the test's."""

import random
from collections import deque

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.core_world.scenario import WorldScenario
from atron.core_world.server.flooding import FIRST_BAN, MOST_UNASKED
from atron.core_world.server.sessions import TRUSTED_AFTER, Probe, Sessions
from atron.core_world.world import World
from atron.protocol.senses import Act
from atron.protocol.sockets import new_session
from atron.robot.runtime.session import HELLO_AFTER, RECONNECT_AFTER, TAKEN_FOR, RobotSession


class Wanderer:
    """Its act depends on every percept that it has lived, so one lost or lived twice shows."""

    can_act = True

    def __init__(self, name):
        self.chance, self.tick, self.act, self.welcomes = random.Random(name), 0, None, []

    def enter(self, welcome):
        self.welcomes.append(welcome.body)

    def answer(self, percept, frame=None):
        if percept.tick > self.tick:
            goal = tuple(at + self.chance.uniform(-4, 4) for at in percept.position)
            word = self.chance.choice([None, None, len(percept.voices), percept.tick % 32])
            self.tick, self.act = percept.tick, Act(goal, word)
        return self.act if percept.tick == self.tick else None


class Process:
    def __init__(self, network, name):
        self.name, self.id, self.mind = name, new_session(), Wanderer(name)
        self.inbox, self.outbox, self.warnings, self.codes = deque(), deque(), [], []
        self.session = RobotSession(name, self.mind, "the address", self.warnings.append)
        self.say(self.session.connected(network.now))

    def say(self, frame):
        self.outbox.extend([frame] if frame else [])

    def hear(self, now):
        self.codes.append(msgpack.unpackb(frame := self.inbox.popleft()).get("code"))
        self.say(self.session.receive(frame, now))


class Network:
    def __init__(self, scenario=None, bars=lambda name, tick: False):
        self.world, self.now, self.processes = World(scenario or WorldScenario(), 0), 100.0, {}
        self.answered = self.woken = {}
        self.sessions = Sessions(self, "abc", bars, lambda name, tick: None)

    def do(self, method, *arguments):
        getattr(self.world, method)(*arguments)

    def start(self, name):
        process = Process(self, name)
        self.processes[process.id] = process
        self.settle()
        return process

    def send(self, outgoing):
        for message in outgoing:
            if process := self.processes.get(message[0]):
                process.inbox.append(message[1])
            if isinstance(message, Probe):
                self.send(self.sessions.probed(message.session, bool(process)))

    def deliver(self, process):
        frame = process.outbox.popleft()
        self.send(self.sessions.receive(process.id, process.name, frame, self.now))

    def settle(self):
        while busy := [p for p in self.processes.values() if p.inbox or p.outbox]:
            for process in busy:
                self.deliver(process) if process.outbox else process.hear(self.now)

    def wait(self, seconds):
        self.now += seconds
        for process in self.processes.values():
            process.say(process.session.silence(self.now - seconds, self.now))

    def step(self):
        """Returns who came and went."""
        self.send(self.sessions.admit(self.now))
        self.send(self.sessions.wake(self.world.step()))
        events, kinds = self.world.record()["events"], ("joined", "absent", "returned", "removed")
        return [e["event"] for e in events if e["event"] in kinds]

    def run(self, ticks):
        comings = []
        for _ in range(ticks):
            comings += self.step()
            self.settle()
        return comings

    def miss_deadline(self, process):
        while not self.sessions.due:
            self.step()
        process.inbox.clear()
        self.send(self.sessions.time_out(process.name, 2.0, self.now))
        self.settle()


def without_a_wire(scenario, names, ticks):
    world, minds = World(scenario, 0), {name: Wanderer(name) for name in names}
    for name in names:
        world.join(name)
    for _ in range(ticks):
        woken = world.step()
        yield world.record()
        for name in woken:
            world.act(name, *minds[name].answer(world.senses[name].read()))


@given(seed=st.integers(0, 2**32), loss=st.sampled_from([0, 0.1, 0.3]), reaction=st.integers(0, 3))
def test_no_order_delay_or_loss_of_messages_changes_the_run(seed, loss, reaction):
    scenario, names = WorldScenario().changed({"body.reaction": reaction}), ["a", "b", "c"]
    chance, network = random.Random(seed), Network(scenario)
    processes = [network.start(name) for name in names]
    for expected in without_a_wire(scenario, names, 40):
        network.step()
        assert network.world.record() == expected
        while network.sessions.due or chance.random() < 0.5:
            process = chance.choice(processes)
            queue = chance.choice([process.inbox, process.outbox])
            if not queue:
                network.wait(0.05)
            elif chance.random() < loss:
                queue.popleft()
            elif queue is process.inbox:
                process.hear(network.now)
            else:
                network.deliver(process)


@pytest.mark.parametrize("reaction", [0, 1, 3])
def test_the_world_runs_ahead_by_the_reaction_with_one_percept_in_flight(reaction):
    network = Network(WorldScenario().changed({"body.reaction": reaction}))
    slow, _ = network.start("a"), network.start("b")
    network.run(1)
    for _ in range(30):
        while not network.sessions.due:
            network.step()
        percepts = [msgpack.unpackb(frame) for frame in slow.inbox]
        assert len(percepts) <= 1
        if "a" in network.sessions.due:
            assert percepts[0]["tick"] == network.world.tick - reaction
        network.settle()


def test_a_robot_enters_between_ticks_and_not_before_the_schedule_allows():
    network = Network(bars=lambda name, tick: tick < 4)
    process = network.start("a")
    assert (network.run(3), process.codes, process.mind.welcomes) == ([], ["wait"], [])
    assert (network.run(1), process.mind.welcomes, process.mind.tick) == (["joined"], ["new"], 4)


def test_a_late_robot_is_absent_for_a_tick_and_one_that_is_often_late_waits_ever_longer():
    network = Network()
    process = network.start("a")
    network.run(1)
    for penalty in 0, 2, 6, 14:
        network.miss_deadline(process)
        assert network.run(1) == ["absent"]
        network.now += penalty - 0.01
        assert network.run(1) == []
        network.now += 0.02
        assert network.run(1) == ["returned"]
    network.run(8 * TRUSTED_AFTER)
    network.miss_deadline(process)
    assert network.run(2) == ["absent", "returned"]


def test_nobody_waits_for_a_robot_that_has_said_goodbye_and_only_its_own_process_can_say_it():
    network = Network()
    process = network.start("a")
    network.step()
    twin = Process(network, "a")
    network.sessions.receive(twin.id, "a", twin.session.goodbye(), network.now)
    assert network.sessions.due == {"a"}
    network.sessions.receive(process.id, "a", process.session.goodbye(), network.now)
    assert (network.sessions.due, network.step()) == (set(), ["absent"])


def test_a_goodbye_for_good_removes_the_body_and_the_name_may_join_anew():
    network = Network()
    process = network.start("a")
    network.step()
    twin = Process(network, "a")
    network.sessions.receive(twin.id, "a", twin.session.goodbye(for_good=True), network.now)
    assert network.sessions.lost == set()
    network.sessions.receive(process.id, "a", process.session.goodbye(for_good=True), network.now)
    again = network.start("a")
    assert network.run(2) == ["removed", "joined"]
    network.sessions.receive(again.id, "a", again.session.goodbye(), network.now)
    assert network.step() == ["absent"]


def test_a_second_process_gives_up_while_the_first_lives():
    network = Network()
    first = network.start("a")
    network.run(1)
    second = network.start("a")
    assert (first.codes[-1], second.codes) == ("rival", ["taken"])
    network.wait(TAKEN_FOR + 1)
    with pytest.raises(AtronError, match="the name is taken"):
        network.settle()
    assert network.run(10) == []


def test_a_second_process_takes_over_when_the_first_has_hung_up():
    network = Network()
    first = network.start("a")
    network.run(1)
    del network.processes[first.id]
    second = network.start("a")
    assert (network.run(2), second.mind.welcomes) == (["absent", "returned"], ["returned"])


def test_a_flood_is_banned_for_twice_as_long_each_time():
    network = Network()
    process = network.start("a")
    network.run(1)
    for seconds in FIRST_BAN, 2 * FIRST_BAN:
        process.outbox.extend([b"?"] * (MOST_UNASKED + 1))
        network.settle()
        assert process.codes[-2:] == ["flood", "absent"]
        network.wait(seconds - 0.1)
        assert network.run(3) == ["absent"]
        network.wait(HELLO_AFTER + 0.1)
        assert network.run(3) == ["returned"]


def test_a_robot_finds_a_world_that_has_restarted_and_is_never_absent():
    network = Network()
    process = network.start("a")
    network.run(5)
    network.sessions = Sessions(network, "abc", lambda name, tick: False, lambda name, tick: None)
    network.wait(HELLO_AFTER + 0.1)
    network.settle()
    assert (network.run(20), process.mind.welcomes) == ([], ["new", "present"])
    assert process.mind.tick > 15


def test_in_silence_a_robot_says_hello_and_then_asks_for_a_new_socket_with_one_warning():
    warnings = []
    session = RobotSession("a", Wanderer("a"), "the address", warnings.append)
    hello = session.connected(0)
    assert msgpack.unpackb(hello) == {"v": 1, "run": "", "tick": 0, "name": "a"}
    assert [session.silence(0, HELLO_AFTER * n) for n in (0.5, 1, 1.5)] == [None, hello, None]
    times = RECONNECT_AFTER - 1, RECONNECT_AFTER + 1, RECONNECT_AFTER + 2
    assert [session.needs_new_socket(now) for now in times] == [False, True, True]
    assert len(warnings) == 1
    assert "the address" in warnings[0]
