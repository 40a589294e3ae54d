"""Places and the World Image (after Ikeda, Nakano and Sakaguchi, 1992).

A SOM learns the robot's own map of places. Each step lived from one place into another is stored
as (place, action, next place): an Associatron ties the two places, and the action, which is a
position, is kept beside the tie. A step that fails is stored with a negative count. With
`mind.actions = "associatron"` the action is a heading, and is recalled from the two places instead.

A way to any goal is a chain of recalls, backward from the goal until it reaches the robot:

    wave ← sgn(sgn(T)ᵀ wave), the places that have led into the last wave
"""

import math
from typing import Any

import numpy as np

from atron.base.jit import kernel
from atron.base.records import Rows
from atron.protocol.senses import Felt
from atron.robot.memory.correlation import associate, recall, vote
from atron.robot.memory.kohonen import nearest, update
from atron.robot.mind.settings import PackedSettings
from atron.robot.mind.state import HEADINGS, NONE, PLACES, SIDE, State
from atron.robot.mind.traces import apart

FIRMEST = 4  # a tie's count stays below this, so a changed world is soon relearnt
WORST = -100
STEP = 2.0  # standing about teaches the map nothing


@kernel
def place_of(mind: State, x: float, y: float) -> int:
    point = mind.spare[0, :2]
    point[0], point[1] = x, y
    return nearest(mind.places, point, mind.per_place)


@kernel
def learn_way(mind: State, settings: PackedSettings, felt: Felt) -> None:
    if mind.tick == 0:
        for cell in range(PLACES):
            mind.places[0, cell] = felt.x + settings.place_spacing * (cell % SIDE - (SIDE - 1) / 2)
            mind.places[1, cell] = felt.y + settings.place_spacing * (cell // SIDE - (SIDE - 1) / 2)
    place = place_of(mind, felt.x, felt.y)
    last, mind.place = mind.place, place
    if mind.step_to != NONE:
        ended = felt.blocked or apart(felt.x, felt.y, mind.step_x, mind.step_y) == 0
        failed = ended and place != mind.step_to
        if failed:
            link(mind, mind.step_from, mind.step_to, -int(settings.failure))
        if failed or place == mind.step_to:
            mind.step_to = NONE
    if not settings.world_image_learns:
        return

    if last != NONE and place != last:
        link(mind, last, place, 1)
        store_action(mind, last, place, felt.x - mind.x, felt.y - mind.y)
        mind.ways[place, last, 0], mind.ways[place, last, 1] = felt.x, felt.y
    if apart(felt.x, felt.y, mind.x, mind.y) > STEP:
        youth = 1 / (1 + mind.age / settings.place_youth)
        rate = settings.place_rate * max(settings.place_floor, youth)
        here, radius = mind.spare[0, :2], settings.place_radius
        update(mind.places, here, SIDE, place, rate, radius, False, mind.per_place)


@kernel
def link(mind: State, start: int, end: int, count: int) -> None:
    count = min(FIRMEST, max(WORST, mind.links[end, start] + count)) - mind.links[end, start]
    if count != 0:
        for cell in range(PLACES):
            mind.waves[0, cell], mind.waves[1, cell] = cell == end, cell == start
        associate(mind.links, mind.waves[0], mind.waves[1], count)


@kernel
def way_to(mind: State, settings: PackedSettings, x: float, y: float) -> tuple[float, float]:
    """The next position on a lived way to (x, y); that position itself if no way is known."""
    goal, here = place_of(mind, x, y), mind.place
    if here == goal:
        return x, y
    if mind.step_to != NONE and goal == mind.step_goal:  # a step once begun is finished
        return mind.step_x, mind.step_y
    mind.step_from, mind.step_to, mind.step_goal = here, NONE, goal
    wave, recalled, reached = mind.waves[0], mind.waves[1], mind.waves[2]
    for cell in range(PLACES):
        wave[cell] = reached[cell] = cell == goal
    for _ in range(PLACES):
        recall(mind.links, wave, recalled)
        if recalled[here] > 0:
            return step_into(mind, settings, x, y)
        spreading = False
        for cell in range(PLACES):
            wave[cell] = recalled[cell] > 0 and not reached[cell]
            reached[cell] |= wave[cell]
            spreading |= wave[cell] != 0
        if not spreading:
            break
    return x, y


@kernel
def step_into(mind: State, settings: PackedSettings, x: float, y: float) -> tuple[float, float]:
    """Of the actions that have led from here into the wave, the one that ends nearest (x, y)."""
    least = math.inf
    for cell in range(PLACES):
        if mind.waves[0, cell] and mind.links[cell, mind.place] > 0:
            way_x, way_y = mind.ways[cell, mind.place, 0], mind.ways[cell, mind.place, 1]
            left = apart(float(way_x), float(way_y), x, y)
            if left < least:
                least, mind.step_to, mind.step_x, mind.step_y = left, cell, way_x, way_y
    if settings.recalled_actions:
        recall_action(mind, settings)
    return mind.step_x, mind.step_y


@kernel
def store_action(mind: State, start: int, end: int, east: float, south: float) -> None:
    """Tie the heading of a lived step to the place that it left, and to the one that it reached."""
    heading = int(math.atan2(south, east) / math.tau * HEADINGS + HEADINGS + 0.5) % HEADINGS
    for row in start, PLACES + end:
        for other in range(HEADINGS):
            count = mind.actions[row, other] + (FIRMEST if other == heading else -1)
            mind.actions[row, other] = min(8 * FIRMEST, max(-FIRMEST, count))


@kernel
def recall_action(mind: State, settings: PackedSettings) -> None:
    """Let the two places vote on a heading, and take a step of one place's width along it."""
    cue, votes = mind.waves[1:].reshape(2 * PLACES), mind.per_place[:HEADINGS]
    for cell in range(PLACES):
        cue[cell], cue[PLACES + cell] = cell == mind.place, cell == mind.step_to
    vote(mind.actions, cue, votes)
    east = south = most = 0.0
    for heading in range(HEADINGS):
        most = max(most, votes[heading])
    for heading in range(HEADINGS):
        if votes[heading] == most:
            east += math.cos(heading * math.tau / HEADINGS)
            south += math.sin(heading * math.tau / HEADINGS)
    stride = settings.place_spacing / max(math.hypot(east, south), 1e-9)
    mind.step_x = mind.places[0, mind.place] + stride * east
    mind.step_y = mind.places[1, mind.place] + stride * south


def planned_way(state: Any, settings: Rows[PackedSettings]) -> list[list[float]]:
    """The positions that the robot would walk to in turn, on the way that it is taking now."""
    if state["step_to"] == NONE:
        return []
    cell = np.array([state])
    way = [[float(state["step_x"]), float(state["step_y"])]]
    while cell["step_to"] not in (NONE, cell["step_goal"]) and len(way) < PLACES:
        way.append(list(_next_step(cell, settings)))
    return way


@kernel
def _next_step(own: Rows[State], given: Rows[PackedSettings]) -> tuple[float, float]:
    mind = own[0]
    mind.place, mind.step_to = mind.step_to, NONE
    return way_to(mind, given[0], mind.goal_x, mind.goal_y)
