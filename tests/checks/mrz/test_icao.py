from datetime import date

import pytest

from intaglio.checks.mrz import icao
from tests.checks.mrz import zones

TODAY = date(2027, 1, 2)
SPECIMENS = [(icao.TD1, zones.TD1), (icao.TD2, zones.TD2), (icao.TD3, zones.TD3)]


def holder(lines, layout=icao.TD3):
    return icao.holder(layout, "".join(lines), TODAY)


@pytest.mark.parametrize(("layout", "lines"), SPECIMENS)
def test_the_standards_specimens_hold_and_name_their_holder(layout, lines):
    read = holder(lines, layout)

    assert all(icao.check_digits(layout, "".join(lines)).values())
    assert icao.is_well_formed(layout, "".join(lines))
    assert (read.surname, read.given_names, read.nationality, read.sex) == (
        "ERIKSSON",
        "ANNA MARIA",
        "UTO",
        "F",
    )
    assert (read.birth_date, read.expiry_date) == ("1974-08-12", "2012-04-15")
    assert read.number == ("L898902C3" if layout is icao.TD3 else "D23145890")


@pytest.mark.parametrize(("layout", "lines"), SPECIMENS)
def test_every_change_of_one_digit_breaks_a_check_digit(layout, lines):
    text = "".join(lines)
    for place, character in enumerate(text):
        for other in set("0123456789") - {character} if character.isdigit() else ():
            assert not all(icao.check_digits(layout, text[:place] + other + text[place + 1 :]).values())


@pytest.mark.parametrize("counted", ["D23145890734", "D23145890<734"])
def test_a_long_number_spills_into_the_optional_data(counted):
    upper = f"I<UTOD23145890<734{icao.check_digit(counted)}<AB".ljust(30, "<")
    middle = zones.TD1[1][:29] + icao.check_digit(upper[5:] + "7408122" + "1204159")
    lines = [upper, middle, zones.TD1[2]]

    assert all(icao.check_digits(icao.TD1, "".join(lines)).values())
    assert (holder(lines, icao.TD1).number, holder(lines, icao.TD1).optional_data) == ("D23145890734", "AB")


@pytest.mark.parametrize(("born", "shown"), [("<<<<<<", None), ("74<<<<", "1974"), ("740800", "1974-08")])
def test_a_birth_date_may_be_unknown_in_whole_or_in_part(born, shown):
    lines = zones.passport(born=born)

    assert icao.is_well_formed(icao.TD3, "".join(lines))
    assert holder(lines).birth_date == shown


@pytest.mark.parametrize(
    "dates", [{"born": "741312"}, {"born": "750229"}, {"expires": "340431"}, {"expires": "340000"}]
)
def test_a_date_that_is_not_in_the_calendar_is_malformed(dates):
    assert not icao.is_well_formed(icao.TD3, "".join(zones.passport(**dates)))


@pytest.mark.parametrize(
    ("born", "shown"), [("270102", "2027-01-02"), ("270103", "1927-01-03"), ("000229", "2000-02-29")]
)
def test_nobody_is_born_in_the_future(born, shown):
    assert holder(zones.passport(born=born)).birth_date == shown


@pytest.mark.parametrize(
    ("expires", "shown"), [("700101", "2070-01-01"), ("980101", "1998-01-01"), ("990101", None)]
)
def test_an_expiry_date_is_at_most_fifty_years_ahead_or_never(expires, shown):
    assert holder(zones.passport(expires=expires)).expiry_date == shown
