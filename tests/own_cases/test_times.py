from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant import InputError
from surgant.times import MAX_CASE_SECONDS, format_time, parse_time


@pytest.mark.parametrize(
    "text", ["90.5", " 90,5 ", "1:30.5", "01:30,500", "0:01:30.5", "1m30.5s", "1 min 30.5 s", "9.05E+01"]
)
def test_spellings(text):
    assert parse_time(text) == 90.5


@pytest.mark.parametrize("text", ["1,234.5", "1.234,5", "1\xa0234,5"])
def test_thousands_that_have_one_reading(text):
    assert parse_time(text) == 1234.5


def test_minutes_may_pass_sixty():
    assert parse_time("75:30") == 4530


@pytest.mark.parametrize(
    "text",
    ["", "-1", "nan", "inf", "1:75", "1:5", "1:60:00", "1.2.3", "12:05:30 AM", "2024-01-02", "1_0", "h"],
)
def test_what_is_not_a_time(text):
    with pytest.raises(InputError, match="is not a time"):
        parse_time(text)


def test_a_timecode_needs_a_rate_that_fits():
    assert parse_time("00:01:30:10", 25) == 90.4
    assert parse_time("00:01:30:00") == 90
    for rate in (None, 10):
        with pytest.raises(InputError, match="--label-fps"):
            parse_time("00:01:30:10", rate)


def test_the_limit():
    assert parse_time("12:00:00") == MAX_CASE_SECONDS
    with pytest.raises(InputError, match="12 hours"):
        parse_time("43200.1")
    with pytest.raises(InputError, match="spreadsheet turned 25:10 into hours"):
        parse_time("25:10:00")


@given(st.integers(0, 1000 * MAX_CASE_SECONDS))
def test_every_spelling_of_a_time_gives_the_same_float(milliseconds):
    seconds, rest = divmod(milliseconds, 1000)
    clocks = (seconds, f"{seconds // 60}:{seconds % 60:02}", format_time(milliseconds / 1000))
    assert {parse_time(f"{clock}{mark}{rest:03}") for clock in clocks for mark in ".,"} == {
        milliseconds / 1000
    }


@given(st.text("0123456789:;.,-+ehms ٣²", max_size=14) | st.text(max_size=10))
def test_any_text_is_a_possible_time_or_bad_input(text):
    with suppress(InputError):
        assert 0 <= parse_time(text, 25) < MAX_CASE_SECONDS + 1
