import pytest

import atron
from atron.base.errors import AtronError
from atron.robot.interface import find_class
from atron.robot.mind import Mind

SOURCE = """
from atron.robot.mind import Mind

class Heir(Mind):
    pass

class Greedy(Mind):
    def __init__(self, seed, greed=1, menu=()):
        super().__init__(seed)
        self.greed, self.menu = greed, menu
"""


@pytest.fixture(autouse=True)
def _own_minds(tmp_path, monkeypatch):
    (tmp_path / "own_heirs.py").write_text(SOURCE)
    (tmp_path / "own_broken.py").write_text("\nundefined")
    monkeypatch.syspath_prepend(tmp_path)


def society(kind, **settings):
    return atron.society(settings={"robots": 2, "minds.r1": f"own_heirs:{kind}"} | settings)


@pytest.mark.parametrize("kind", ["Heir", "Greedy"])
@pytest.mark.parametrize("learning", [True, False])
def test_a_subclass_gets_the_minds_settings_and_keeps_them_when_stored(kind, learning):
    mind = society(kind, **{"mind.learning": learning}).skip(300).minds["r1"]
    assert mind.state["places"].any() == learning
    back = type(mind).from_saved(mind.save())
    assert (back.settings.learning, getattr(back, "greed", 1)) == (learning, 1)
    assert Mind(0).settings.learning


def test_own_settings_are_keyword_arguments_and_a_copy_can_change_them():
    first = society("Greedy", **{"mind.own.greed": 3, "mind.own.menu": ["a"]}).skip(10)
    assert (first.minds["r1"].greed, first.minds["r1"].menu) == (3, ["a"])
    changed = first.copy({"mind.own.greed": 4}).minds["r1"]
    assert (changed.greed, changed.age) == (4, first.minds["r1"].age)
    with pytest.raises(AtronError, match=r"mind\.own\.gred: .* takes no argument"):
        society("Greedy", **{"mind.own.gred": 3})


def test_a_mind_that_fails_to_import_is_reported_with_its_line():
    with pytest.raises(AtronError, match=r"NameError.*own_broken\.py, line 2"):
        find_class("own_broken:Any")
