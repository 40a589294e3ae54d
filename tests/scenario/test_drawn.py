import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atron.base.errors import AtronError
from atron.core_world.state import CROSSING, RIVER
from atron.core_world.terrain import lay_out
from atron.scenario import load_scenario
from atron.scenario.drawn import drawn_world


def test_the_drawn_worlds_never_change():
    text = json.dumps([drawn_world(f"drawn:{number}") for number in range(100)])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "d8000e74021dbf3b"


@settings(max_examples=60)
@given(st.integers(0, 10**9 - 1))
def test_every_drawn_world_is_within_the_ranges_and_livable(number):
    world = load_scenario(f"drawn:{number}")
    kinds, field, body = list(world.things.values()), world.field, world.body
    assert 3 <= len(kinds) <= 20
    assert len({body.attributes, "", *(kind.attributes for kind in kinds)}) == len(kinds) + 2
    harmful = [kind for kind in kinds if kind.harm]
    assert len(kinds) / 4 <= len(harmful) <= len(kinds) / 2
    assert all(kind.count and bool(kind.food) != bool(kind.harm) for kind in kinds)
    assert all(0.8 <= kind.speed <= 2 for kind in harmful)
    assert 84 <= field.width <= 192
    assert 56 <= field.height <= 128
    usual = 13 * field.width * field.height / (120 * 80)
    assert 0.7 * usual - 0.5 <= sum(kind.count for kind in kinds) <= 1.6 * usual + 0.5
    assert 7 <= body.sight <= 16
    assert body.sight <= body.hearing <= 6 * body.sight + 0.005

    ground = lay_out(world.changed({"villages": {}}))[1:-1, 1:-1]
    water = (ground == RIVER) | (ground == CROSSING)
    for village in world.villages.values():
        x, y = map(int, village.at)
        assert not water[x - 7 : x + 7, y - 7 : y + 7].any()
    has_a_ford = (~(ground == RIVER).any(axis=0)).any()
    assert has_a_ford


def test_a_drawn_world_takes_settings_and_can_be_a_base(tmp_path):
    (tmp_path / "own.toml").write_text('base = "drawn:7"\nrobots = 3')
    assert load_scenario(tmp_path / "own.toml") == load_scenario("drawn:7", {"robots": 3})
    assert load_scenario("drawn:7") != load_scenario("drawn:8")


@pytest.mark.parametrize("name", ["drawn:", "drawn:-1", "drawn:1.5", "drawn:x", f"drawn:{10**9}"])
def test_a_bad_number_is_refused(name):
    with pytest.raises(AtronError, match="named drawn:N"):
        load_scenario(name)
