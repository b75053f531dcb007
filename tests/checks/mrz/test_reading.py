import numpy as np
import pytest

from intaglio.checks.mrz import icao
from intaglio.checks.mrz.alphabet import ALPHABET, NOTHING
from intaglio.checks.mrz.reading import align, read, vote
from tests.checks.mrz import zones


def seen(lines, doubts=None):
    """What a recognizer would answer: sure of all but `doubts`, by row and column. "_" is nothing."""
    answers = []
    for row, line in enumerate(lines):
        cells = np.full((len(line) + 7, NOTHING + 1), 1e-6)
        for column, character in enumerate(f"___{line}____", -3):
            for option, probability in (doubts or {}).get((row, column), {character: 1}).items():
                cells[column + 3, (ALPHABET + "_").index(option)] = probability
        answers.append(cells / cells.sum(axis=1, keepdims=True))
    return align(answers)


@pytest.mark.parametrize(("name", "lines"), [("TD1", zones.TD1), ("TD2", zones.TD2), ("TD3", zones.TD3)])
def test_a_zone_is_told_by_its_shape_also_under_another_line_of_print(name, lines):
    reading = read(seen(["UTOPIA<IDENTITY<DOCUMENT", *lines]))

    assert (reading.layout.name, reading.text) == (name, "".join(lines))
    assert reading.holds and reading.is_conclusive


def test_the_syntax_settles_look_alikes():
    lines = zones.altered(zones.altered(zones.TD3, 0, 4, "0"), 1, 15, "O")

    assert read(seen(lines)).text == "".join(zones.TD3)


def test_a_check_digit_settles_a_doubt_even_against_the_likelier_reading():
    reading = read(seen(zones.TD3, {(1, 6): {"2": 0.3, "Z": 0.7}}))

    assert reading.text == "".join(zones.TD3)
    assert reading.is_conclusive


def test_a_doubtful_round_in_a_number_is_a_zero_and_a_clear_o_stays():
    zeros, letters = (zones.passport(number=start + "8902C31") for start in ("00", "OO"))
    doubt = {"O": 0.6, "0": 0.4}

    assert read(seen(zeros, {(1, 0): doubt, (1, 1): doubt})).text == "".join(zeros)
    assert read(seen(letters)).text == "".join(letters)


def test_a_check_digit_does_not_pick_among_guesses_where_two_errors_could_cancel():
    doubts = {(1, 1): {"1": 0.8, "8": 0.1, "_": 0.1}, (1, 2): {"9": 0.3, "6": 0.25, "5": 0.25, "_": 0.2}}

    assert not read(seen(zones.TD3, doubts)).is_conclusive


def test_a_doubt_that_check_digits_are_blind_to_is_not_settled():
    assert not read(seen(zones.TD3, {(1, 5): {"U": 0.96, "0": 0.04}})).is_conclusive


def test_a_clear_character_is_not_bent_to_make_a_check_digit_fit():
    reading = read(seen(zones.TD3, {(1, 1): {"3": 0.99, "8": 0.01}}))

    assert reading.text == "".join(zones.altered(zones.TD3, 1, 1, "3"))
    assert reading.is_conclusive and not reading.holds


def test_a_clear_letter_in_a_date_is_reported():
    reading = read(seen(zones.altered(zones.TD3, 1, 14, "E")))

    assert reading.is_conclusive and not reading.holds


def test_a_smudge_does_not_make_a_zone_invalid():
    reading = read(seen(zones.TD3, {(1, 1): {"3": 0.9, "5": 0.1}}))

    assert not reading.is_conclusive


def test_a_hidden_digit_is_not_worked_out_from_the_check_digit():
    assert not read(seen(zones.TD3, {(1, 1): {"_": 0.9, "8": 0.05, "3": 0.05}})).is_conclusive


def test_a_finger_on_the_padding_of_the_names_hides_nothing():
    reading = read(seen([zones.TD3[0][:33] + "_" * 11, zones.TD3[1]]))

    assert reading.text == "".join(zones.TD3)
    assert reading.is_conclusive


def test_a_scratch_in_the_names_is_shown_but_does_not_spoil_the_zone():
    scratched, covered = (
        read(seen([zones.TD3[0].replace(part, "_" * len(part)), zones.TD3[1]])) for part in ("KS", "KSS")
    )

    assert scratched.text.startswith("P<UTOERI??SON<<")
    assert scratched.holds and scratched.is_conclusive
    assert not covered.is_conclusive


def hidden(lines, row, start, count):
    return [
        line[:start] + "_" * count + line[start + count :] if at == row else line
        for at, line in enumerate(lines)
    ]


def test_hidden_optional_data_does_not_spoil_the_zone_and_its_check_digits_are_not_vouched_for():
    reading = read(seen(hidden(zones.TD3, 1, 30, 3), {(1, 33): {"2": 0.2, "Z": 0.8}}))

    assert reading.text.endswith("1204159ZE????26B<<<<<10")
    assert reading.holds and reading.is_conclusive
    assert icao.check_digits(reading.layout, reading.text) == {
        "number": True,
        "birth_date": True,
        "expiry_date": True,
        "optional_data": None,
        "composite": None,
    }


def test_no_more_than_a_thumbs_width_of_the_optional_data_may_be_hidden():
    assert [read(seen(hidden(zones.TD3, 1, 30, count))).is_conclusive for count in (8, 9)] == [True, False]


@pytest.mark.parametrize("column", [*range(1, 7), 9, *range(13, 20), *range(21, 28)])
def test_hiding_the_optional_data_does_not_hide_an_altered_number_or_date(column):
    digit = str((int(zones.TD3[1][column]) + 1) % 10)

    reading = read(seen(hidden(zones.altered(zones.TD3, 1, column, digit), 1, 38, 6)))

    assert reading.is_conclusive and not reading.holds


def test_the_part_of_a_long_number_that_stands_in_the_optional_data_must_be_read():
    lines = ["I<UTOD23145890<7349<<<<<<<<<<<", "3407127M9507122UTO<<<<<<<<<<<2", zones.TD1[2]]

    assert read(seen(hidden(lines, 0, 22, 2))).is_conclusive
    assert not read(seen(hidden(lines, 0, 16, 2))).is_conclusive


def test_a_zone_whose_start_is_hidden_names_no_state():
    reading = read(seen(["_" * 4 + line[4:] for line in zones.TD3]))

    assert reading.state is None
    assert not reading.is_conclusive


def test_a_passport_with_its_right_end_hidden_is_not_taken_for_a_shorter_format():
    reading = read(seen([line[:36] + "_" * 8 for line in zones.TD3]))

    assert (reading.layout.name, reading.state) == ("TD3", "UTO")


def test_a_zone_that_is_cut_off_on_the_right_still_names_its_state():
    assert read(seen(["_" * 6 + line[:39] + "_" * 5 for line in zones.TD3])).state == "UTO"


def test_a_doubtful_state_needs_the_nationality_to_agree():
    assert read(seen(zones.TD3, {(0, 2): {"U": 0.8, "V": 0.2}})).state == "UTO"
    assert read(seen(zones.TD3, {(0, 2): {"U": 0.2, "V": 0.8}})).state is None


def test_frames_fill_each_others_gaps():
    views = [seen(zones.altered(zones.TD3, 1, column, "_")) for column in (3, 20)]

    assert not any(read(view).is_conclusive for view in views)
    assert read(vote(views)).is_conclusive


def test_frames_that_clearly_differ_are_not_read():
    views = [seen(zones.TD3), seen(zones.passport())]

    assert not read(vote(views)).is_conclusive


@pytest.mark.parametrize("layout", zones.NOT_ICAO)
def test_another_layout_is_not_forced_into_icaos(layout):
    assert seen(zones.NOT_ICAO[layout]) is None
