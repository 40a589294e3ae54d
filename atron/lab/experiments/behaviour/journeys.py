"""Going out to another world and coming back, again and again, changes a mind.

Abroad is an empty drawn world. The control is restored as often and is as long alone, but in an
empty copy of its own world. At the end both are put into a third world that neither has seen.
"""

import numpy as np
from numpy import mean

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average, averages, observe
from atron.lab.experiments.worlds import looks_of
from atron.lab.statistics import difference, ratio
from atron.robot.mind import Mind
from atron.runner.society import Society
from atron.scenario import Scenario

JOURNEYS, TRAVELLERS = 4, 3
ABROAD, UNKNOWN = 500_000_000, 700_000_000  # far from any world that a case runs in
CHANGE, WORDS = "change of W", "words kept"
AT_HOME, FOREIGN = "right stances at home", "right stances abroad"
FIRST, LAST, NEW = "hurts on the first journey", "hurts on the last", "hurts in a third world"


def stay(society: Society, name: str, mind: Mind, ticks: int) -> tuple[Mind, int]:
    """The mind at the end of the stay, and its hurts."""
    mind = mind.copy()
    mind.disturb()
    society.admit(name, mind)
    seen = observe(society, ticks)
    return mind, seen.count(seen.hurt, name)


def right_stances(mind: Mind, world: Scenario) -> float:
    kinds = world.things.values()
    return average([mind.stance(k.attributes) == np.sign(k.food - k.harm) for k in kinds])


def travel(
    case: Case, name: str, away: Scenario, abroad: Scenario, third: Scenario
) -> dict[str, float]:
    home, span = case.life().middle(), case.ticks // 20
    mind = before = minds_of(home)[name].copy()
    there, hurts = Society(away, case.seed + ABROAD), []
    for _ in range(JOURNEYS):
        mind, hurt = stay(there, name, mind, span)
        mind, _ = stay(home, name, mind, span)
        hurts.append(hurt)
    old, new = before.state["weights"], mind.state["weights"]
    looks = looks_of(home.scenario).values()
    return {
        CHANGE: float(np.linalg.norm(new - old) / np.linalg.norm(old)),
        WORDS: average([mind.word_for(own) == before.word_for(own) for own in looks]),
        AT_HOME: right_stances(mind, home.scenario),
        FOREIGN: right_stances(mind, abroad),
        FIRST: hurts[0],
        LAST: hurts[-1],
        NEW: stay(Society(third, case.seed + UNKNOWN), name, mind, span)[1],
    }


def trial(case: Case) -> Arms:
    abroad, third = (
        case.elsewhere(f"drawn:{(case.seed + offset) % 10**9}").world({"robots": 0})
        for offset in (ABROAD, UNKNOWN)
    )
    arms, names = {}, case.world().founders[:TRAVELLERS]
    for arm, away in ("traveller", abroad), ("stays", case.world({"robots": 0})):
        made = [travel(case, name, away, abroad, third) for name in names]
        arms[arm] = averages(made)
    return arms


PAIR = "traveller", "stays"
EXPERIMENT = Experiment(
    "Journeys to another world and back change the valleys, and are growth.",
    trial,
    [
        Figure(f"{CHANGE}, over one that stays", ratio, CHANGE, PAIR, HIGHER),
        Figure(f"{FOREIGN}, less one that stays", difference, FOREIGN, PAIR, HIGHER),
        Figure(f"{AT_HOME}, less one that stays", difference, AT_HOME, PAIR),
        Figure(WORDS, mean, WORDS, ["traveller"]),
        Figure("hurts on the last journey, over the first", ratio, (LAST, FIRST), PAIR[:1], LOWER),
        Figure(f"{NEW}, over one that stays", ratio, NEW, PAIR, LOWER),
    ],
)
