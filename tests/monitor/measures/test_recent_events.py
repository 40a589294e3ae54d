import tracemalloc

from atron.monitor.measures.recent_events import RecentEvents


def test_with_a_folder_memory_does_not_grow_and_the_counts_are_exact(tmp_path):
    events = RecentEvents(tmp_path)
    tracemalloc.start()
    for tick in range(10_000, 300_001, 10_000):
        events.ticks.extend(range(tick - 9_999, tick + 1))
        events.numbers.extend([0, 1, 1, 2] * 2_500)
        events.drop_until(tick / 2)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(events), events.counts()) == (150_000, [37_500, 75_000, 37_500])
    assert held < 100_000  # They take 1.8 MB.
    assert not any(tmp_path.iterdir())
