"""What is learnt carries over to unseen looks.

There is a right stance only where looks follow a law. In the default world all that harms has A and
all food has B; a drawn world's looks are dealt anew under the same law.
"""

import random

from numpy import mean

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.case import Changes, Life
from atron.lab.experiments.harm import HARM
from atron.lab.experiments.minds import minds_of
from atron.lab.experiments.observation import average, observe
from atron.lab.experiments.worlds import ALL_LOOKS, WITHOUT_W, unseen_looks
from atron.lab.statistics import difference, geometric, ratio

RIGHT, FIRST_HURTS = "right stance at first sight", "share hurt at their first meetings"
LAW = {  # the stance, and the looks that call for it
    -1: [looks for looks in ALL_LOOKS if "A" in looks and "B" not in looks],
    1: [looks for looks in ALL_LOOKS if "B" in looks and "A" not in looks],
}
NEW_KINDS = 3  # Each comes alone, to a copy of the society.


def lawful(case: Case) -> Case:
    if not case.drawn:
        return case
    pools = {
        stance: random.Random(case.seed).sample(all_, len(all_)) for stance, all_ in LAW.items()
    }
    looks = {
        f"things.{name}.attributes": pools[-1 if kind.harm else 1].pop()
        for name, kind in case.world().things.items()
    }
    return case.elsewhere(case.scenario, looks)


def new_looks(life: Life, stance: int) -> list[str]:
    return [looks for looks in unseen_looks(life.early.scenario) if looks in LAW[stance]]


def right_stances(life: Life) -> float:
    """Harm and food count alike, so a mind that shuns everything scores a half."""
    minds = minds_of(life.middle()).values()
    return average(
        [
            average(
                [mind.stance(looks) == right for mind in minds for looks in new_looks(life, right)]
            )
            for right in LAW
        ]
    )


def first_hurts(case: Case, life: Life, seems: int) -> float:
    """The share of robots that a new harmful kind hurts in a twenty-fifth of the run."""
    shares, unseen = [], new_looks(life, seems)
    for looks in random.Random(case.seed).sample(unseen, min(NEW_KINDS, len(unseen))):
        society = life.middle({"things.new": {"attributes": looks, "harm": 0.7, "count": 3}})
        seen = observe(society, case.ticks // 25)
        hurt = seen.hurt[seen.hurt["detail"] == list(seen.scenario.things).index("new")]
        shares.append(len(set(hurt["robot"])) / len(seen.names))
    return average(shares)


def trial(case: Case) -> Arms:
    case = lawful(case)
    settings: dict[str, Changes] = {"default": {}, "W off": WITHOUT_W}
    lives = {arm: case.life(changes) for arm, changes in settings.items()}
    return {
        arm: {
            RIGHT: right_stances(life),
            FIRST_HURTS: first_hurts(case, life, seems=-1),
            HARM: life.late.harm_per_food,
        }
        for arm, life in lives.items()
    } | {"looks like food": {FIRST_HURTS: first_hurts(case, lives["default"], seems=1)}}


PAIR, NEARLY_ALL = ("default", "W off"), at_least(0.95)
EXPERIMENT = Experiment(
    "What is learnt carries over to unseen looks.",
    trial,
    [
        Figure(RIGHT, mean, RIGHT, ["default"], target=NEARLY_ALL, drawn=NEARLY_ALL),
        Figure("right stance, less W off", difference, RIGHT, PAIR, HIGHER),
        Figure("first hurts, over W off", ratio, FIRST_HURTS, PAIR, LOWER),
        Figure(
            "first hurts, over a harm that looks like food",
            ratio,
            FIRST_HURTS,
            ("default", "looks like food"),
            LOWER,
        ),
        Figure("harm per food among known kinds, over W off", geometric, HARM, PAIR),
    ],
)
