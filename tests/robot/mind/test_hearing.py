import pytest
from percepts import ONE, OTHER, born, sense, teach


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("speech", "meant"), [("matrix", "ACF"), ("contrast", None)])
def test_a_word_with_one_bit_wrong_is_understood(seed, speech, meant):
    mind = teach(teach(born(seed, speech=speech), ONE, 9, pain=1), OTHER, 22, food=1)
    assert (mind.meaning_of(9), mind.meaning_of(22)) == ("ACF", "BF")
    assert {mind.meaning_of(9 ^ 1 << bit) for bit in range(5)} == {None}  # It is a beginner.
    for _ in range(2):
        teach(teach(mind, ONE, 9, pain=1), OTHER, 22, food=1)
    assert {mind.meaning_of(9 ^ 1 << bit) for bit in range(5)} == {meant}


@pytest.mark.parametrize("deaf", [True, False])
def test_a_deaf_mind_ignores_every_word(deaf):
    fluent, mind = teach(born(), ONE, 9, pain=1), born(deaf=deaf)
    mind.load(fluent.save())
    quiet = mind.copy()
    sense(quiet)
    for word in range(32):
        hearer = mind.copy()
        sense(hearer, voices=[(word, 55, 50)])
        assert (hearer.save() == quiet.save()) == deaf
    assert mind.meaning_of(9) == (None if deaf else "ACF")
