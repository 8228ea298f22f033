from datetime import date

import pytest

from handlers.typed.dates import DateFault, read_date

TODAY = date(2026, 12, 26)


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ["2027-01-25", "25.01.2027", "25/1/27", "1/25/2027", " 25  JAN ", "January 25, 2027", "25th of Jan."]),
        ("en", ["25 𝐉𝐚𝐧𝐮𝐚𝐫𝐲"]),
        ("es", ["25 de enero", "hasta el 25 de Enero de 2027", "25-ene-27", "25/01"]),
        ("ru", ["25 января", "до 25 Января 2027 года", "25 янв.", "25.01.27", "25 январь", "25 Jan"]),
    ],
)
def test_one_day_in_many_spellings(language, spellings):
    assert {read_date(text, TODAY, language) for text in spellings} == {date(2027, 1, 25)}


@pytest.mark.parametrize(
    ("text", "language", "answer"),
    [
        ("03/04/2027", "en", DateFault.AMBIGUOUS),
        ("03/04/2027", "ru", DateFault.AMBIGUOUS),
        ("03.04.2027", "en", DateFault.AMBIGUOUS),
        ("03.04.2027", "ru", date(2027, 4, 3)),
        ("2027-04-03", "en", date(2027, 4, 3)),
        ("4/4/27", "en", date(2027, 4, 4)),
        ("26 Dec", "en", TODAY),
        ("25 Dec 2026", "en", DateFault.PAST),
        (" Today. ", "en", TODAY),
        ("hasta hoy", "es", TODAY),
        ("manana", "es", date(2026, 12, 27)),
        *[(text, "es", date(2027, 5, 1)) for text in ("1ro de mayo", "1º de mayo", "1.° de mayo", "primero de mayo")],
        *[(text, "en", date(2027, 1, 26)) for text in ("1 month", "for a month", "un mes", "на месяц")],
        ("2 мая", "ru", date(2027, 5, 2)),
        ("in 7 days", "en", date(2027, 1, 2)),
        ("1 ano", "es", date(2027, 12, 26)),
        ("99999 years", "en", DateFault.TOO_FAR),
        ("31 Feb", "en", DateFault.NO_SUCH_DAY),
        ("13/13/2027", "en", DateFault.NO_SUCH_DAY),
        ("25 Jan 2072", "en", DateFault.TOO_FAR),
        *[
            (text, "en", DateFault.UNREADABLE)
            for text in ("", "soon", "Jan 2027", "1/2027", "5 ju", "9" * 5000, "3 hours")
        ],
    ],
)
def test_doubt_is_said_and_never_guessed(text, language, answer):
    assert read_date(text, TODAY, language) == answer


def test_length_runs_from_the_time_already_held():
    assert read_date("1 month", TODAY, "en", since=date(2027, 1, 31)) == date(2027, 2, 28)
    assert read_date("2 dias", TODAY, "es", since=date(2026, 1, 31)) == date(2026, 12, 28)
