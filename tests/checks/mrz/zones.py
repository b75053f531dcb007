"""Zones of the specimen holder of ICAO Doc 9303, and variations of them."""

from intaglio.checks.mrz.icao import check_digit

TD1 = ["I<UTOD231458907<<<<<<<<<<<<<<<", "7408122F1204159UTO<<<<<<<<<<<6", "ERIKSSON<<ANNA<MARIA<<<<<<<<<<"]
TD2 = ["I<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<", "D231458907UTO7408122F1204159<<<<<<<6"]
TD3 = ["P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<", "L898902C36UTO7408122F1204159ZE184226B<<<<<10"]

NOT_ICAO = {
    "French card until 2021": [
        "IDFRAERIKSSON<<<<<<<<<<<<<<<<<932013",
        "0506932020438ANNA<<MARIA<<<7408122F4",
    ],
    "Russian internal passport": [
        "PNRUSERIKSSON<<ANNA<MARI8<<<<<<<<<<<<<<<<<<<",
        "4601234561RUS7408122F<<<<<<<1120415500001<40",
    ],
    "visa": ["V<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<", "L8988901C4XXX4009078F96121096ZE184226B<<<<<<"],
}


def passport(state="UTO", number="L898902C3", born="740812", expires="340415"):
    number, born, expires = (field + check_digit(field) for field in (number, born, expires))
    lower = f"{number}{state}{born}F{expires}{'<' * 15}{check_digit(number + born + expires)}"
    return [f"P<{state}{TD3[0][5:]}", lower]


def altered(lines, row, column, character):
    return [
        line[:column] + character + line[column + 1 :] if at == row else line for at, line in enumerate(lines)
    ]
