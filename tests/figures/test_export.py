import csv
import io
import json
import re
from decimal import Decimal

import pytest

from billing.figures import export
from billing.figures.spreadsheet import Separator, lines
from handlers.creator import exporting
from tests.figures.reading import exported, rows_of
from tests.process.operating import DOORKEEP, run

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "a;=1", 'a,"=1', "a\n=1", "a\t+1", ";;@x"]


@pytest.mark.parametrize("separator", Separator)
def test_no_cell_is_a_formula_whichever_separator_excel_expects(separator):
    text = lines([[1, formula, 2] for formula in FORMULAS], separator).decode()

    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert any("SUM(A1)" in cell for cell in cells)
        assert not [cell for cell in cells if re.match(r"[\t\r]|\s*[=+\-@＝]", cell)]


def test_ordinary_values_are_left_alone_and_a_long_id_becomes_text():
    row = ["Anne-Marie O'Neil", "a+b@example.com", Decimal("9.50"), 8_000_000_000, 4_503_599_627_370_495]

    assert (
        lines([row], Separator.SEMICOLON) == b"Anne-Marie O'Neil;a+b@example.com;9,50;8000000000;4503599627370495\t\r\n"
    )


async def test_export_in_the_chat_comes_in_whole_parts_and_with_either_separator(world, creator, link, monkeypatch):
    assert "nothing to export" in await creator.says("/export")
    names = ['Юля "Ладья", 🏰', '=HYPERLINK("x")']
    buyers = [world.add_buyer(name) for name in names]
    for buyer in buyers:
        await buyer.buys(link)
    await world.add_buyer("Window shopper").opens_checkout(link)

    members, payments = await exported(creator)

    assert (members.name, payments.name) == ("members-2027-03-10.csv", "payments-2027-03-10.csv")
    assert members.content.startswith(b"\xef\xbb\xbftelegram_id,")
    first, second = rows_of(members.content)
    assert (first["name"], second["name"]) == (names[0], f"'{names[1]}")
    assert (first["telegram_id"], first["stripe_id"]) == (str(buyers[0].id), buyers[0].subscription["customer"])
    assert (first["plan"], first["price"], first["paid_until"]) == ("monthly", "9.00", "2027-04-10 12:00:00")
    assert [row["reference"] for row in rows_of(payments.content)] == [buyer.invoice["id"] for buyer in buyers]

    monkeypatch.setattr(export, "PAGE_ROWS", 1)
    monkeypatch.setattr(exporting, "PART_BYTES", 1)
    await creator.presses("semicolons")

    parts = [message.file for message in creator.user.received[-5:-3]]
    assert [part.name for part in parts] == ["members-2027-03-10-part-1.csv", "members-2027-03-10-part-2.csv"]
    assert [rows_of(part.content, ";") for part in parts] == [[row | {"price": "9,00"}] for row in (first, second)]


@pytest.mark.thorough
async def test_a_reader_who_writes_decimal_commas_gets_semicolons(creator, member):
    creator.user.language_code = "ru"

    members, _ = await exported(creator)

    assert rows_of(members.content, ";")[0]["price"] == "9,00"


@pytest.mark.thorough
async def test_the_command_writes_beside_a_running_bot_and_replaces_nothing_unasked(
    world, creator, member, database_url, tmp_path
):
    async def doorkeep(*arguments, url=database_url):
        env = {"DATABASE_URL": url, "DATA_DIR": str(tmp_path)}
        return await run(DOORKEEP, "export", *arguments, cwd=tmp_path, env=env)

    status, output = await doorkeep("out", "--json")

    assert (status, json.loads(output)["members"]) == (0, {"file": "out/members.csv", "rows": 1})
    written = [(tmp_path / "out" / name).read_bytes() for name in ("members.csv", "payments.csv")]
    assert written == [file.content for file in await exported(creator)]
    assert await doorkeep("out") == (2, "out/members.csv already exists. Choose another folder, or add --replace.\n")
    assert (await doorkeep("out", "--replace", "--separator", "Semicolon"))[0] == 0
    assert "name a folder" in (await doorkeep("all.csv"))[1]
    assert "cannot be written to" in (await doorkeep("out/members.csv/deeper"))[1]
    assert "There is no Doorkeep database" in (await doorkeep("new", url=f"sqlite://{tmp_path}/none.sqlite3"))[1]
    assert not (tmp_path / "new").exists()
