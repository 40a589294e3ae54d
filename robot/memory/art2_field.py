"""The full input field of ART-2 (Carpenter and Grossberg, 1987), of which ART 2-A is the limit.

    field     w = I + a u    x = N(w)    v = f(x) + b f(q)    u = N(v)    p = u + d z    q = N(p)
    match     |r| = |u + c p| / (|u| + c |p|), when the node's weights z are first read out
    learning  dz/dt = d (1 - d) (u / (1 - d) - z)

N scales to length 1, and f sets to 0 each value within ±θ. With no node active the field rests at
u = I, since I has already passed through N and f. A template here is t = (1 - d) z.
"""

import math

from atron.base.jit import kernel
from atron.robot.memory.vectors import Floats, dot, normalise

A, B, C, D = 10.0, 10.0, 0.1, 0.9

_READOUT = D / (1 - D)  # d z = _READOUT · t
# Under an active node u lies this share of the way from t to I, so t moves this slowly toward I.
_INPUT_SHARE = 0.01
_LONGEST = 15.0  # time constants of learning: fast learning ends within e⁻¹⁵ of its goal


@kernel
def match(overlap: float, square: float) -> float:
    """|r| for a template with I·t = `overlap` and t·t = `square`."""
    pp = 1 + 2 * _READOUT * overlap + _READOUT**2 * square
    up = 1 + _READOUT * overlap
    return math.sqrt(max(1 + 2 * C * up + C**2 * pp, 0.0)) / (1 + C * math.sqrt(max(pp, 0.0)))


@kernel
def resonate(t: Floats, pattern: Floats, rate: float, threshold: float, room: Floats) -> None:
    """Let field and weights run for as long as takes `t` about `rate` of the way to its goal."""
    u, x, q = room[0], room[1], room[2]
    for i in range(len(t)):
        u[i] = pattern[i]
    duration = (_LONGEST if rate == 1 else min(-math.log1p(-rate), _LONGEST)) / _INPUT_SHARE
    steps = math.ceil(duration)
    for step in range(steps):
        for _ in range(3 if step else 12):  # Each round brings the field six times nearer to rest.
            for i in range(len(t)):
                x[i] = pattern[i] + A * u[i]
                q[i] = u[i] + _READOUT * t[i]
            to_x, to_q = 1 / math.sqrt(dot(x, x)), 1 / math.sqrt(dot(q, q))
            for i in range(len(t)):
                u[i] = _f(x[i] * to_x, threshold) + B * _f(q[i] * to_q, threshold)
            normalise(u)
        for i in range(len(t)):
            t[i] += duration / steps * (u[i] - t[i])


@kernel
def _f(value: float, threshold: float) -> float:
    return value if abs(value) > threshold else 0.0
