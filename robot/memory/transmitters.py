"""The equations of ART-3 (Carpenter and Grossberg, 1990), stepped through time.

Field a holds the input, field b compares it with what is expected, and field c holds the code.
Each has three layers. A layer's activity x gives y = x / (p3 + |x|) and the signal S = g(y).

    field a   x1 = I + p1 S(a2)           x2 = S(a1) + p1 S(a3)    x3 = S(a2)
    field b   x1 = S(a3) + p1 S(b2)       x2 = S(b1) + p1 S(b3)    x3 = S(b2) + p4 Σj v(j→i)
    field c   x1 = Σi v(i→j) + p1 S(c2)   x2 = S(c1) + p1 S(c3)    x3 = S(c2)

A synapse of weight z between b and c has a store u of transmitter, and v is what it has released:

    release = u · p5 · (x of the receiver + p6) · S of the sender
    du/dt = z - u - release,    dv/dt = release - v

The match is |y(a2) + y(b2)| / (p3 + |y(a2)| + |y(b2)|). Below the vigilance it causes a reset,
which clears v and silences b and c. The stores stay depleted, so other nodes win the next round.
"""

import math

import numpy as np
from numpy.typing import NDArray

from atron.base.jit import kernel
from atron.robot.memory.vectors import Floats, dot

STEP = 0.005  # of model time
P1, P3, P4, P5, P6 = 10.0, 1e-4, 0.9, 0.1, 1.0
DOWNWARD = 10.0  # A downward weight, as a multiple of the upward one.
# g is y / SCALE above a threshold. In a choice it is ((y - threshold) / CHOICE_SCALE)².
INPUT_SCALE, DISTRIBUTED_SCALE, CHOICE_SCALE = 0.3, 0.4, 0.2

_ITERATIONS = 5


@kernel
def run(
    weights: Floats,
    inputs: Floats,
    vigilances: Floats,
    input_threshold: float,
    code_threshold: float,
    choice: bool,
    hold: int,
    outputs: Floats,
    matches: Floats,
    resets: NDArray[np.bool_],
) -> int:
    """Start from rest, and fill in S(c3), the match and the reset of each step. Returns the steps.

    `weights` is [nodes, cells]. The last input and vigilance stay on. The run ends early once
    field c has been active for `hold` steps on end.
    """
    nodes, cells = weights.shape
    a1, a2, a3, b1, b2, b3, xa2, xb2, xb3, no_cells, downward, cell_gain = np.zeros((12, cells))
    c1, c2, c3, xc1, no_nodes, upward, node_gain = np.zeros((7, nodes))
    z_up, u_up, u_down = weights.T.copy(), np.empty((cells, nodes)), np.empty((nodes, cells))
    cell_fired, node_fired, held = np.full(cells, -1), np.full(nodes, -1), 0
    code_scale = CHOICE_SCALE if choice else DISTRIBUTED_SCALE

    for step in range(len(outputs)):
        row = inputs[min(step, len(inputs) - 1)]
        match = matches[step] = _match(xa2, xb2)
        reset = resets[step] = 0 < match < vigilances[min(step, len(vigilances) - 1)]
        for _ in range(_ITERATIONS):
            _layer(row, P1, a2, a1, a1, input_threshold, INPUT_SCALE, False)
            _layer(a1, P1, a3, xa2, a2, input_threshold, INPUT_SCALE, False)
            _layer(a2, 0.0, no_cells, a3, a3, input_threshold, INPUT_SCALE, False)
            if not reset:
                _layer(a3, P1, b2, b1, b1, input_threshold, INPUT_SCALE, False)
                _layer(b1, P1, b3, xb2, b2, input_threshold, INPUT_SCALE, False)
                _layer(b2, P4, downward, xb3, b3, input_threshold, INPUT_SCALE, False)
                _layer(upward, P1, c2, xc1, c1, code_threshold, code_scale, choice)
                _layer(c1, P1, c3, c2, c2, code_threshold, code_scale, choice)
                _layer(c2, 0.0, no_nodes, c3, c3, code_threshold, code_scale, choice)
        if reset:  # With layers 1 and 3 held at zero, layer 2 has no input either.
            for layer in (b2, b3, xb2, xb3, downward, c1, c2, c3, xc1, upward):
                layer[:] = 0.0

        for node in range(nodes):
            outputs[step, node] = c3[node]
            node_gain[node] = P5 * (xc1[node] + P6)
        for cell in range(cells):
            cell_gain[cell] = P5 * (xb3[cell] + P6)
        _release(z_up, 1.0, u_up, b3, node_gain, upward, cell_fired, step)
        _release(weights, DOWNWARD, u_down, c1, cell_gain, downward, node_fired, step)

        held = held + 1 if dot(c3, c3) > 0 else 0
        if held == hold:
            return step + 1
    return len(outputs)


@kernel
def _release(
    weights: Floats,
    scale: float,
    stores: Floats,
    signals: Floats,
    gains: Floats,
    released: Floats,
    last_fired: NDArray[np.int64],
    step: int,
) -> None:
    """One step of u and v, on synapses [senders, receivers] with z = scale · weights.

    Only each receiver's sum of v is ever read, and it obeys the same equation as v. The stores of a
    silent sender only refill, which is made up for when it next fires.
    """
    for receiver in range(len(released)):
        released[receiver] *= 1 - STEP
    for sender in range(len(signals)):
        signal = signals[sender]
        if signal == 0:
            continue
        if last_fired[sender] < 0:
            for receiver in range(len(released)):
                stores[sender, receiver] = scale * weights[sender, receiver]
        still_missing = (1 - STEP) ** (step - 1 - last_fired[sender])
        last_fired[sender] = step
        for receiver in range(len(released)):
            z = scale * weights[sender, receiver]
            u = z - still_missing * (z - stores[sender, receiver])
            release = u * gains[receiver] * signal
            stores[sender, receiver] = u + STEP * (z - u - release)
            released[receiver] += STEP * release


@kernel
def _layer(
    first: Floats,
    gain: float,
    second: Floats,
    x: Floats,
    signal: Floats,
    threshold: float,
    scale: float,
    choice: bool,
) -> None:
    """x = first + gain · second, and its signal. The two may share one array."""
    for i in range(len(x)):
        x[i] = first[i] + gain * second[i]
    shrink, grow = 1 / (P3 + math.sqrt(dot(x, x))), 1 / scale
    for i in range(len(x)):
        y = x[i] * shrink
        above = ((y - threshold) * grow) ** 2 if choice else y * grow
        signal[i] = above if y > threshold else 0.0


@kernel
def _match(xa: Floats, xb: Floats) -> float:
    """It is 0 while there is no input."""
    a, b = math.sqrt(dot(xa, xa)), math.sqrt(dot(xb, xb))
    ya, yb = a / (P3 + a), b / (P3 + b)
    cross = 2 * dot(xa, xb) / ((P3 + a) * (P3 + b))
    return math.sqrt(ya * ya + cross + yb * yb) / (P3 + ya + yb) if a > 0 else 0.0
