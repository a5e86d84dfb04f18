import pytest

from closedloop.files.numbers import number_in


@pytest.mark.parametrize(("text", "number"), [("12", 12), (" 1,5 ", 1.5), ("0,125", 0.125), ("−.5", -0.5)])
def test_numbers_are_read_as_people_type_them(text, number):
    assert number_in(text) == number


@pytest.mark.parametrize("text", ["1,000", "1,234.5", "nan", "1e999", "3 mW", ""])
def test_what_is_not_one_clear_number_is_none(text):
    assert number_in(text) is None
