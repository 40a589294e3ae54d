import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atron.core_world.grid import NUMBERS, POINT, sort_key, sort_nearest

hundredths = st.integers(0, 20) | st.integers(0, 10**6)


@given(st.lists(hundredths, max_size=40), st.integers(0, 16), st.randoms())
def test_the_nearest_come_first_and_a_tie_goes_to_the_lower_number(distances, most, random):
    numbers = random.sample(range(20_000), len(distances))
    points = [((far / 100) ** 2, number) for far, number in zip(distances, numbers, strict=True)]
    found = np.zeros(len(points), POINT)
    found["key"] = [sort_key(*point) for point in points]
    kept = sort_nearest(found, len(points), most)
    assert [*found["key"][:kept] & NUMBERS] == [number for _, number in sorted(points)[:most]]
