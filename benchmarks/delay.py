"""What `body.reaction` gains when the wire takes time. It prints Markdown.

    python benchmarks/delay.py [--robots 8 32] [--seconds 2] [--repeats 3]

A world, its monitor and built-in robots run as `atron world`, `monitor` and `robot`. The robots
join over TCP with CURVE on 127.0.0.1, through a relay in this process that holds all bytes back
for half a round trip. One society meets each delay and reaction in turn, again and again, and a
figure is the median. The relay takes a share of the cores, with no delay too.
"""

import argparse
import contextlib
import itertools
import math
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict, deque
from pathlib import Path

from atron.monitor.log import Log
from atron.protocol.controls import ask
from atron.runner.run_folder import RunFolder

ROUND_TRIPS = 0, 1  # milliseconds
REACTIONS = 0, 1, 2


class Relay:
    def __init__(self, world_port):
        self._listener, self._world = socket.create_server(("127.0.0.1", 0)), world_port
        self.port = self._listener.getsockname()[1]
        self._other_end, self._held = {}, deque()

    def run(self, seconds, delay=0.0):
        end = time.perf_counter() + seconds
        while (now := time.perf_counter()) < end:
            wait = max(0.0, (self._held[0][0] if self._held else end) - now)
            for source in select.select([self._listener, *self._other_end], [], [], wait)[0]:
                if source is self._listener:
                    self._accept()
                elif received := _read(source):
                    self._held.append(
                        (time.perf_counter() + delay, self._other_end[source], received)
                    )
                else:
                    del self._other_end[source]
            while self._held and self._held[0][0] <= time.perf_counter():
                _, target, received = self._held.popleft()
                with contextlib.suppress(ConnectionError):
                    target.sendall(received)

    def _accept(self):
        try:
            ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._world))
        except ConnectionRefusedError:  # The world does not listen yet, and the robot tries again.
            return
        for one, other in ends, ends[::-1]:
            one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._other_end[one] = other


def _read(source):
    with contextlib.suppress(ConnectionError):
        return source.recv(2**16)


def two_free_ports():
    for port in range(24_000, 32_000, 2):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            socket.create_server(("127.0.0.1", port + 1)).close()
            return port
    raise OSError("no port is free")


def measure(robots, seconds, repeats):
    """For each round trip and reaction: robot-ticks and wake-ups a second."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "atron", *map(str, arguments)]
            process = subprocess.Popen(command, cwd=scratch, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.terminate)

        run, relay = RunFolder(Path(scratch, "run")), Relay(port := two_free_ports())
        story = f"--robots={robots}", f"--set=tiles={max(1, round(math.sqrt(robots / 8)))}"
        network = f"--listen=127.0.0.1:{port}", f"--address=127.0.0.1:{relay.port}"
        waiting = "--rate=0", "--patience=600", "--deadline=600"
        start("world", *story, *network, *waiting, "--out=run", "--invitations=keys")
        start("monitor", "run", "--out=run", "--quiet")
        for number in range(1, robots + 1):
            start("robot", *story, f"--invitation=keys/r{number}/invitation.json")
        limit = time.monotonic() + 600
        while run.logged() < 500:
            assert time.monotonic() < limit, "the society has not started"
            relay.run(0.2)

        key, spans = run.keyring().invite("operator", "benchmark"), defaultdict(list)
        for _, trip, reaction in itertools.product(range(repeats), ROUND_TRIPS, REACTIONS):
            change = {"change": "set", "values": {"body.reaction": reaction}}
            first = ask(key, "change", 60, change=change).tick
            relay.run(seconds, trip / 2000)
            spans[trip, reaction].append((first + 1, last := ask(key, "status", 60).tick))
        while run.logged() < last:
            relay.run(0.2)

        def rates(first, last):
            records = [*Log(run.path).ticks(first, last)]
            assert not any(record["absent"] for record in records), "a robot is absent"
            return robots * len(records) / seconds, sum(len(r["woke"]) for r in records) / seconds

        return {
            case: [*map(statistics.median, zip(*itertools.starmap(rates, its), strict=True))]
            for case, its in spans.items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--robots", type=int, nargs="+", default=[8, 32])
    parser.add_argument("--seconds", type=float, default=2.0, help="of one measurement")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    print("| robots | round trip, ms | reaction | robot-ticks/s | wake-ups/s | gain |")
    print("| ---: | ---: | ---: | ---: | ---: | ---: |")
    for robots in given.robots:
        found = measure(robots, given.seconds, given.repeats)
        for (trip, reaction), (rate, wakeups) in found.items():
            figures = f"{rate:,.0f} | {wakeups:,.0f} | {rate / found[trip, 0][0]:.2f}x"
            print(f"| {robots} | {trip} | {reaction} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
