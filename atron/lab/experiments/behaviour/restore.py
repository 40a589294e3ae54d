"""A robot that is brought back stays itself, though it may settle into another valley."""

from numpy import mean

from atron.lab.experiments import HIGHER, LOWER, Arms, Case, Experiment, Figure, at_least
from atron.lab.experiments.minds import minds_of, newborn
from atron.lab.experiments.observation import average, averages, observe
from atron.lab.experiments.speech.words import first_words
from atron.lab.experiments.worlds import looks_of
from atron.lab.statistics import difference, ratio
from atron.robot.mind import Mind
from atron.robot.mind.state import CALM
from atron.runner.society import Society

ROBOTS, WHOLE = 3, "another world"
KEPT, HURT, VALLEY, MOOD = "words kept", "hurt", "same valley", "valley of the same stance"
DRIFTS = (0.3, 1, 3, 10)
CYCLES, CYCLE_DRIFT = (3, 10, 30), 0.5
MOMENTS, BETWEEN = 20, 37  # at which each mind is saved, and the ticks between them
ELSEWHERE = 1_000_003  # added to the seed, for another world
LOSSES = {  # the fields that an arm does not bring back
    WHOLE: {},
    "no mode": {"mode": CALM},
    "no activation": {"activation": 0},
    "weights alone": {"mode": CALM, "activation": 0},
}


def brought_back(saved: Mind, drift: float = 0.0, **lost: int) -> Mind:
    mind = saved.copy()
    for name, value in lost.items():
        mind.state[name] = value
    mind.disturb(drift)
    return mind


def second_life(
    society: Society, name: str, mind: Mind, words: dict[str, int], ticks: int
) -> dict[str, float]:
    """A word is kept if the robot first says for that kind what it would have said before."""
    society.admit(name, mind)
    seen = observe(society, ticks)
    first = first_words(seen, name)
    kept = [first[kind] == words[kind] for kind in first.keys() & words]
    return {KEPT: average(kept), HURT: seen.count(seen.hurt, name)}


def valleys(society: Society) -> dict[str, dict[str, float]]:
    """Over the moments at which a mind lay in a valley."""
    same: dict[str, list[tuple[bool, bool]]] = {arm: [] for arm in LOSSES}
    for _ in range(MOMENTS):
        society.skip(BETWEEN)
        for mind in minds_of(society).values():
            if (before := mind.valley()) is not None:
                for arm, lost in LOSSES.items():
                    after = brought_back(mind, 0, **lost).valley()
                    alike = after is not None and mind.stance(after) == mind.stance(before)
                    same[arm].append((after == before, alike))
    return {
        arm: {VALLEY: average([v for v, _ in pairs]), MOOD: average([m for _, m in pairs])}
        for arm, pairs in same.items()
    }


def second_lives(case: Case, name: str) -> Arms:
    def another_world() -> Society:
        """It holds nobody from whom a word could be learnt again, and home is somewhere else."""
        return Society(empty, case.seed + ELSEWHERE)

    empty = case.world({"robots": 0, "body.born_in": ["east"]})
    home, span = case.life().middle(), case.ticks // 10
    saved = minds_of(home)[name].copy()
    words = {kind: saved.word_for(looks) for kind, looks in looks_of(empty).items()}
    home.world.leave(name)
    arms = {"later": second_life(home.skip(span), name, brought_back(saved), words, span)}

    minds = {arm: brought_back(saved, 0, **LOSSES[arm]) for arm in (WHOLE, "weights alone")}
    minds |= {f"drift {drift}": brought_back(saved, drift) for drift in DRIFTS}
    limbo, cycled = another_world(), saved
    for cycle in range(1, max(CYCLES) + 1):
        limbo.admit(name, cycled := brought_back(cycled, CYCLE_DRIFT))
        limbo.skip(50)
        if cycle in CYCLES:
            minds[f"{cycle} cycles"] = brought_back(cycled)
    minds["newborn"] = newborn(home, f"not-{name}")
    return arms | {a: second_life(another_world(), name, m, words, span) for a, m in minds.items()}


def trial(case: Case) -> Arms:
    """One robot is hurt too seldom to count on, so several are restored in turn."""
    lives = [second_lives(case, name) for name in case.world().founders[:ROBOTS]]
    arms = {arm: averages([own[arm] for own in lives]) for arm in lives[0]}
    return arms | {a: arms.get(a, {}) | more for a, more in valleys(case.life().middle()).items()}


MOST = at_least(0.9)
CURVES = [f"drift {drift}" for drift in DRIFTS] + [f"{cycle} cycles" for cycle in CYCLES]
EXPERIMENT = Experiment(
    "A restored robot stays itself, and its activation and mode decide its valley.",
    trial,
    [
        Figure("words kept, back later", mean, KEPT, ["later"], target=MOST),
        Figure("words kept, in another world", mean, KEPT, [WHOLE], target=MOST),
        Figure("words kept, less a newborn's", difference, KEPT, (WHOLE, "newborn"), HIGHER),
        Figure("times hurt, over a newborn", ratio, HURT, (WHOLE, "newborn"), LOWER),
        Figure("share that settle into the same valley", mean, VALLEY, [WHOLE]),
        *(
            Figure(f"same valley, less {arm}", difference, VALLEY, (WHOLE, arm), HIGHER)
            for arm in list(LOSSES)[1:]
        ),
        Figure("share in a valley of the same stance", mean, MOOD, [WHOLE]),
        Figure("words kept, less weights alone", difference, KEPT, (WHOLE, "weights alone")),
        Figure("times hurt, over weights alone", ratio, HURT, (WHOLE, "weights alone")),
        *(Figure(f"words kept, {arm}", mean, KEPT, [arm]) for arm in [*CURVES, "newborn"]),
    ],
)
