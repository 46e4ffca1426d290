import pytest

from tests.clients.story import numbers, served


@pytest.mark.parametrize("part", ["velocity", "direction", "lamp"])
def test_a_client_that_left_a_part_out_would_tell_another_story(address, part):
    whole, partial = served(address, "ros"), served(address, "ros", **{part: False})
    assert len(whole) != len(partial) or abs(numbers(whole) - numbers(partial)).max() > 1e-3
