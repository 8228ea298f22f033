import csv
import io
import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from babel.dates import format_date
from typer.testing import CliRunner

from billing.figures.spreadsheet import Separator, lines
from billing.importing import cells
from billing.importing.problems import MOST_PROBLEMS
from billing.importing.reading import read
from billing.importing.table import MOST_BYTES
from billing.rules.money import Interval, Term
from bot.cli import app

HEADER = "telegram_id,paid_until,name\n"
CLEAN = HEADER + "123456789,2027-01-25,José Núñez\n7000000001,2027-02-03,Ben\n"
MEMBERS = [(123456789, "2027-01-25", "José Núñez"), (7000000001, "2027-02-03", "Ben")]


def members(content):
    reading = read(content if isinstance(content, bytes) else content.encode())
    assert reading.problems == []
    return [(row.telegram_id, row.paid_until.date().isoformat(), row.name) for row in reading.rows]


def problems(content):
    found = read(content if isinstance(content, bytes) else content.encode()).problems
    return [(problem.row, problem.column, problem.fault) for problem in found]


def table(*rows, header=("telegram_id", "paid_until")):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def dated(*days):
    return table(*enumerate(days, 1))


def test_every_way_of_saving_reads_the_same():
    saved = [
        *(CLEAN.encode(each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n", "\n , ,\n", "\r\r\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Members, "all" of them; 2027\n\n' + CLEAN,
        CLEAN.replace("telegram_id,paid_until,name", " Telegram ID ,PAID-UNTIL,Name"),
        CLEAN.replace("telegram_id,paid_until,name", "ID de Telegram,Pagado hasta,Nombre"),
        CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}").replace("Ben", "Ben\0").rstrip(),
        CLEAN + "\ufeff" + CLEAN,
        table(
            *[("", name, day, "x", id) for id, day, name in MEMBERS], header=["", "name", "paid_until", "n", "tg id"]
        ),
    ]

    assert [content for content in saved if members(content) != MEMBERS] == []


def test_a_russian_excel_saves_in_its_own_code_page():
    content = "Telegram ID;Оплачено до;Имя\r\n123\xa0456\xa0789;25 янв. 2027;Юля\r\n".encode("cp1251")

    assert members(content) == [(123456789, "2027-01-25", "Юля")]


def test_ids_as_spreadsheets_write_them():
    spellings = ["1,234,567", "1.234.567", "1 234 567", "1\u202f234\u202f567", "1'234'567", "1234567.0", "1234567,00"]
    spellings += ["1,234,567.00", "'1234567", '="1234567"', "1234567\t", "\u200e1234567", "１２３４５６７"]

    assert members(table(*[(id, "2027-01-25") for id in spellings])) == [(1234567, "2027-01-25", "")]


def test_damaged_ids_are_problems():
    faults = {
        "rounded_id": ["1.23E+09", "1,23457e+09", "7E9"],
        "ambiguous_id": ["123.000", "5,000"],
        "username": ["@ben", "https://t.me/ben"],
        "not_an_id": ["-1001234", "0", "12.5", "1,23,456", "1.234,567", "###", "9" * 5000, str(2**63), "Total"],
        "empty_cell": ["", "-"],
    }
    for fault, ids in faults.items():
        found = problems(table(*[(id, "2027-01-25") for id in ids]))
        assert found == [(row, "telegram_id", fault) for row in range(2, len(ids) + 2)]


def test_every_spelling_of_a_day():
    spellings = [
        "2027-01-25", "2027/1/25", "2027.01.25", "20270125", "2027-01-25 00:00:00", "2027-01-25T10:00:00.000Z",
        "'2027-01-25", "2027-01-25T23:30:00-05:00", "2027-01-25 10:00 UTC", "25.01.2027", "25.01.27", "25/1/27",
        "1/25/2027 11:59 PM", "25-01-2027", "25-Jan-27", "Jan 25, 2027", "January 25th, 2027 at 3:00 pm",
        "Mon, 25 Jan 2027 10:00:00 +0000", "25 de enero de 2027", "25-ene-27", "25 января 2027 г.", "25.янв.27",
        "25.01.2027 0:00", "46412", "46412,5", "1800878400", "1800878400000",
    ]  # fmt: skip

    assert {each: members(dated(each))[0][1] for each in spellings} == dict.fromkeys(spellings, "2027-01-25")


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "es_ES", "es_MX", "ru_RU"])
def test_a_column_in_any_of_a_regions_formats_reads_back(locale):
    days = [date(2027, 1, 25) + timedelta(day) for day in range(0, 800, 11)]

    for style in ("short", "medium", "long", "full"):
        read_back = members(dated(*(format_date(day, style, locale) for day in days)))
        assert [day for _, day, _ in read_back] == [day.isoformat() for day in days]


def test_only_the_column_settles_which_is_the_day():
    assert members(dated("03/04/2027", "25/04/2027"))[0][1] == "2027-04-03"
    assert members(dated("03/04/2027", "04/25/2027"))[0][1] == "2027-03-04"
    assert members(dated("04/04/2027"))[0][1] == "2027-04-04"
    for others in ([], ["04/04/2027"], ["2027-04-25"], ["25.04.2027"], ["25/04/2027", "04/25/2027"]):
        assert problems(dated("03/04/2027", *others)) == [(2, "paid_until", "ambiguous_date")]
    assert problems(dated("03.04.2027")) == problems(dated("27-01-25")) == [(2, "paid_until", "ambiguous_date")]


def test_damaged_dates_are_problems():
    faults = {
        "not_a_date": ["soon", "Jan-27", "25 January", "2027", "#####", "2027-01-25 25:00", "2027-01-25 10:00 MSK"],
        "no_such_day": ["2027-02-29", "13/13/2027", "0000-00-00"],
        "unlikely_year": ["1970-01-01", "9999-12-31", "31/12/99", "12345"],
        "empty_cell": [""],
    }
    for fault, days in faults.items():
        assert problems(dated(*days)) == [(row, "paid_until", fault) for row in range(2, len(days) + 2)]


def test_a_day_lasts_to_its_end_and_a_time_is_kept():
    rows = read(dated("2027-01-25", "2027-01-25 00:00", "2027-01-25T12:30:00+03:00").encode()).rows

    end = datetime(2027, 1, 25, 23, 59, 59, tzinfo=UTC)
    assert [row.paid_until for row in rows] == [end, end, datetime(2027, 1, 25, 9, 30, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (b" \n", [(None, None, "empty_file")]),
        (b"PK\x03\x04\x14\x00", [(None, None, "not_csv")]),
        (b"\xd0\xcf\x11\xe0\xa1", [(None, None, "not_csv")]),
        ("Members\ntelegram_id;until\n1;2027-01-25", [(2, "paid_until", "missing_column")]),
        ("1,2027-01-25", [(1, "telegram_id", "missing_column"), (1, "paid_until", "missing_column")]),
        ("telegram_id,paid_until,Paid until\n", [(1, "paid_until", "column_twice")]),
        (HEADER + '1,2027-01-25,"Ben\n2,2027-01-25,Ann\n', [(2, None, "broken_quotes")]),
        (HEADER + "\n1,234,567,2027-01-25,Ben\n", [(3, None, "extra_cells")]),
        (HEADER + "1,2027-01-25\n2\n", [(3, "paid_until", "empty_cell")]),
        (HEADER + "1,2027-01-25\n1,2027-02-25\n", [(3, "telegram_id", "person_twice")]),
        ("telegram_id,paid_until,stripe_id\n1,,sub_1\n2,,sub_1", [(3, "stripe_id", "stripe_id_twice")]),
        ("telegram_id,paid_until,stripe_id\n1,2027-01-25,pi_1", [(2, "stripe_id", "not_a_stripe_id")]),
        ("telegram_id,paid_until,email\n1,2027-01-25,ben@", [(2, "email", "not_an_email")]),
    ],
)
def test_a_problem_names_its_row_column_and_cause(content, found):
    assert problems(content) == found


def test_a_file_of_nothing_but_problems_is_given_up_on():
    found = problems(HEADER + "x,2027-01-25\n" * 5000)

    assert (len(found), found[-1]) == (MOST_PROBLEMS + 1, (None, None, "too_many_problems"))


def test_no_damage_goes_unanswered():
    luck = random.Random(1)
    for _ in range(500):
        damaged = list(CLEAN)
        for _ in range(luck.randint(1, 6)):
            damaged[luck.randrange(len(HEADER), len(damaged))] = luck.choice("\"',;\n\0 -/.:+T09e²٣")
        reading = read("".join(damaged).encode())
        assert reading.rows or reading.problems


@pytest.mark.parametrize("separator", Separator)
def test_the_exports_guards_come_off(separator):
    names = ["=1+1", "-Ann", "@ben", "'=x", "a;=1", 'a,"+1', "O'Neil", "'Tis", 'Юля "Ладья", 🏰']
    rows = [[2**52 - place, datetime(2027, 1, 25, 12, tzinfo=UTC), name] for place, name in enumerate(names, 1)]

    read_back = members(lines([HEADER.strip().split(","), *rows], separator))

    assert read_back == [(id, "2027-01-25", name) for id, _, name in rows]


def test_plans_as_people_name_them():
    assert {cells.term(each) for each in ("Monthly.", "mensual", "Месяц")} == {Term(Interval.MONTH)}
    assert {cells.term(each) for each in ("30-day pass", "30 días", "30 дней")} == {Term(days=30)}
    assert cells.term("Gold") is None


def test_checking_needs_no_settings_and_prints_one_document(tmp_path, monkeypatch):
    def check(content, *flags):
        (tmp_path / "list.csv").write_bytes(content)
        result = CliRunner().invoke(app, ["import", "list.csv", "--check", *flags])
        return result.exit_code, result.stdout

    monkeypatch.chdir(tmp_path)
    clean = '{"rows": [{"telegram_id": 1, "paid_until": "2027-01-25"}], "problems": []}\n'

    assert check(dated("2027-01-25").encode(), "--json") == (0, clean)
    status, output = check(dated("03/04/2027").encode(), "--json")
    (problem,) = json.loads(output)["problems"]
    assert (status, problem["row"], problem["column"], problem["code"]) == (1, 2, "paid_until", "ambiguous_date")
    assert check(dated("<b>\x1b[2J").encode())[1].startswith("Row 2, paid_until: <b> [2J is not a date")
    assert "larger than 20 MB" in check(b"1" * (MOST_BYTES + 1))[1]
    assert CliRunner().invoke(app, ["import", "none.csv", "--check"]).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["list.csv"]
