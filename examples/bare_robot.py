"""A robot that needs no Atron: only pyzmq, msgpack and docs/protocol.md. Port it to any language.

    atron check-robot -- python bare_robot.py

    atron invite runs/first bare --out bare.json
    ATRON_INVITATION=bare.json python bare_robot.py

It walks to the nearest thing and echoes what it hears. It keeps nothing, so SIGTERM just ends it.
"""

import json
import math
import os
import secrets
import sys
import time

import msgpack
import zmq


def think(percept):
    x, y = percept["position"]
    if percept["things"] and not percept["blocked"] and not percept["pain"]:
        goal = percept["things"][0][1:]
    else:
        heading = percept["tick"] if percept["blocked"] else percept["tick"] // 50
        goal = [x + 10 * math.cos(heading), y + 10 * math.sin(heading)]
    echoes = percept["voices"] and percept["tick"] % 4 == 0
    return {"position": goal, "word": percept["voices"][0][0] if echoes else None}


def connect(invitation, session):
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.setsockopt(zmq.ROUTING_ID, session)
    socket.setsockopt(zmq.LINGER, 0)
    public, secret = invitation["public_key"].encode(), invitation["secret_key"].encode()
    if invitation["world"].startswith("tcp://"):
        socket.setsockopt(zmq.CURVE_SERVERKEY, invitation["world_key"].encode())
        socket.setsockopt(zmq.CURVE_PUBLICKEY, public)
        socket.setsockopt(zmq.CURVE_SECRETKEY, secret)
    else:
        socket.setsockopt(zmq.PLAIN_USERNAME, public)
        socket.setsockopt(zmq.PLAIN_PASSWORD, secret)
    socket.connect(invitation["world"])
    return socket


def read(frame):
    try:
        message = msgpack.unpackb(frame)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}


def live(invitation):
    session = secrets.token_hex(16).encode()
    socket = connect(invitation, session)
    envelope = {"v": 1, "run": "", "tick": 0, "name": invitation["name"]}
    act, silent_seconds, taken_since = None, 0, None

    socket.send(msgpack.packb(envelope))  # An envelope alone is a hello.
    while True:
        if not socket.poll(1000):
            silent_seconds += 1
            if silent_seconds % 4 == 0:
                socket.close()
                socket = connect(invitation, session)
            socket.send(msgpack.packb(envelope))
            continue

        message, silent_seconds = read(socket.recv()), 0
        kind, code = message.get("kind"), message.get("code")
        if kind == "percept":
            moment = {"run": message["run"], "tick": message["tick"]}
            if envelope | moment != envelope:  # One that comes twice gets the same act.
                envelope, act = envelope | moment, think(message)
            socket.send(msgpack.packb(envelope | act))
        elif kind == "welcome":
            taken_since = None
        elif code == "absent":
            socket.send(msgpack.packb(envelope))
        elif code == "taken":
            taken_since = taken_since or time.monotonic()
            if time.monotonic() > taken_since + 4:
                sys.exit(message["reason"])
        elif kind == "refusal" and code not in ("wait", "stale"):
            print(message.get("reason"), file=sys.stderr)


if __name__ == "__main__":
    with open(os.environ["ATRON_INVITATION"], encoding="utf-8") as file:  # noqa: PTH123
        invitation = json.load(file)
    live(invitation)
