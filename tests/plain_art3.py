"""ART-3 in plain numpy, one line for each equation: the tests' oracle and the benchmark's peer."""

import numpy as np


def plain_art3(weights, inputs, vigilances, distributed=False, threshold=0.3):
    """Field c's output, the match and the reset at each step. `weights` is [nodes, cells]."""
    nodes, cells = weights.shape
    p1, p3, p4, p5, p6, p7, step = 10, 1e-4, 0.9, 0.1, 1, max(2 * nodes, 15) ** -0.5, 0.005

    def y(x):
        return x / (p3 + np.sqrt(x @ x))

    def g(x):
        w = y(x)
        return w * (w > threshold) / 0.3

    def g_c(x):
        w = y(x)
        if distributed:
            return w * (w > min(0.4, (nodes + 1) ** -0.5)) / 0.4
        return (np.maximum(w - p7, 0) / 0.2) ** 2

    z_up, z_down = weights, 10 * weights
    u_up, u_down = z_up.copy(), z_down.copy()
    v_up, v_down = np.zeros((2, nodes, cells))
    a2 = a3 = b2 = b3 = xa2 = xb2 = np.zeros(cells)
    c2 = c3 = np.zeros(nodes)
    outputs, matches, resets = [], [], []
    for row, vigilance in zip(inputs, vigilances, strict=True):
        ya, yb = y(xa2), y(xb2)
        match = np.linalg.norm(ya + yb) / (p3 + np.linalg.norm(ya) + np.linalg.norm(yb))
        reset = bool(match < vigilance and ya.any())
        if reset:
            v_up[:] = v_down[:] = 0
        gate, upward, downward = 1 - reset, v_up.sum(axis=1), v_down.sum(axis=0)
        for _ in range(5):
            a1 = g(row + p1 * a2)
            a2 = g(xa2 := a1 + p1 * a3)
            a3 = g(a2)
            b1 = g(gate * (a3 + p1 * b2))
            b2 = g(xb2 := b1 + p1 * b3)
            b3 = g(xb3 := gate * (b2 + p4 * downward))
            c1 = g_c(xc1 := gate * (upward + p1 * c2))
            c2 = g_c(c1 + p1 * c3)
            c3 = g_c(gate * c2)
        release_up = u_up * np.outer(p5 * (xc1 + p6), b3)
        release_down = u_down * np.outer(c1, p5 * (xb3 + p6))
        u_up += step * (z_up - u_up - release_up)
        u_down += step * (z_down - u_down - release_down)
        v_up += step * (release_up - v_up)
        v_down += step * (release_down - v_down)
        outputs.append(c3)
        matches.append(match)
        resets.append(reset)
    return np.array(outputs), np.array(matches), np.array(resets)
