"""Whatever arrives, a decoder gives a valid message or a ProtocolError."""

import contextlib
import math

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from atron.protocol.codec import ProtocolError, pack
from atron.protocol.controls import read_bulletin, read_request
from atron.protocol.keys import Invitation, Keyring
from atron.protocol.messages import from_robot, to_robot
from atron.protocol.senses import Senses

ACT = {"v": 1, "run": "ab", "tick": 7, "name": "r1", "position": [1.5, 2], "word": 31}
PERCEPT = {"v": 1, "kind": "percept", "run": "ab", **asdict(Senses().read())}
REQUEST = {"v": 1, "do": "rate", "rate": 20.0}
BULLETIN = {"v": 1, "run": "ab", "tick": 3, "paused": False, "rate": None, "finished": False}
CASES = [(from_robot, ACT), (to_robot, PERCEPT), (read_request, REQUEST), (read_bulletin, BULLETIN)]

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize(("decode", "message"), CASES)
@given(data=st.data())
def test_a_changed_or_cut_message_is_valid_or_our_error(decode, message, data):
    assert decode(pack(message)).v == 1
    frame = pack(message | {data.draw(st.sampled_from([*message, "more"])): data.draw(values)})
    cut = data.draw(st.integers(0, len(frame)))
    for mangled in frame, frame[:cut], frame[:cut] + data.draw(st.binary()) + frame[cut + 1 :]:
        with contextlib.suppress(ProtocolError):
            assert decode(mangled).v == 1


@settings(max_examples=200)
@given(position=values | st.lists(st.floats(), max_size=3), word=values | st.integers(-2, 40))
def test_an_accepted_act_is_two_near_numbers_and_five_bits(position, word):
    with contextlib.suppress(ProtocolError):
        act = from_robot(pack(ACT | {"position": position, "word": word}))
        assert act.word is None or (type(act.word) is int and 0 <= act.word < 32)
        x, y = act.position or (0, 0)
        assert math.hypot(x, y) < 2e6


@pytest.mark.parametrize("key", ["position", "things", "pain"])
@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_no_number_that_is_not_finite_reaches_a_mind(key, number):
    value = {"position": [1, number], "things": [[1, number, 1]], "pain": number}[key]
    with pytest.raises(ProtocolError, match=key):
        to_robot(msgpack.packb(PERCEPT | {key: value}))


@pytest.mark.parametrize("decode", [read_request, to_robot])
@pytest.mark.parametrize(
    "depths", [b"\x91" * 8000, b"\xdd\xff\xff\xff\xff", b"\xdf\xff\xff\xff\xff"]
)
def test_a_bottomless_field_is_our_error(decode, depths):
    with pytest.raises(ProtocolError):
        decode(b"\x81\xa6change\x81\xa1x" + depths)


@pytest.mark.parametrize(
    "frame",
    [b"\x91" * 500, b"\xdd\xff\xff\xff\xff", b"\x81\x90\x01", b"\xd6\xff\0\0\0\0", b"\xa2\xff\xfe"],
    ids=["deep", "long", "odd key", "timestamp", "not UTF-8"],
)
def test_the_corners_of_msgpack(frame):
    with pytest.raises(ProtocolError):
        from_robot(frame)


def test_a_request_names_only_a_possible_robot():
    with pytest.raises(ProtocolError, match="no name for a robot"):
        read_request(pack({"v": 1, "do": "dismiss", "name": "../r1"}))


def test_a_robot_ignores_fields_that_a_later_world_may_add():
    assert to_robot(msgpack.packb(PERCEPT | {"smell": 3})).tick == 0


def test_an_invitation_never_shows_its_secret(tmp_path):
    Keyring.create(tmp_path)
    invitation = Keyring(tmp_path).invite("robot", "r1", "world", 7700)
    assert Invitation.parse(invitation.model_dump_json()) == invitation
    assert invitation.secret_key != Keyring(tmp_path).invite("monitor", "r1").secret_key
    with pytest.raises(ProtocolError, match="name") as caught:
        Invitation.parse(invitation.model_dump_json().replace('"r1"', '"../r1"'))
    assert invitation.secret_key not in str(caught.value) + repr(invitation)
