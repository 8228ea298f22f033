import re
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest
from babel import Locale
from babel.messages.pofile import read_po

from billing.doctor.findings import Severity, Symptom
from billing.rehearsal.values import Snag
from billing.rules.ledger import Basis
from billing.rules.money import Money
from billing.rules.notices import NoticeKind
from billing.rules.state import Ending, Standing
from billing.spelling import folded
from billing.views import AlertKind
from handlers import menus
from handlers.typed.spans import SpanFault, read_span, read_spans
from locales import Words, catalogues
from locales.catalogues import Catalogue, catalogue, languages
from locales.words import key_of
from sandbox.telegram.html_parser import parse_html
from sandbox.world import days, hours

ROOT = Path(__file__).parents[1]
ENGLISH = catalogue("en").forms
PACKAGES = "billing", "bot", "handlers", "locales", "miniapp"
FILES = [file for package in PACKAGES for file in (ROOT / package).rglob("*") if file.suffix in (".py", ".html")]
MENUS = menus.COMMANDS, menus.ENROLLING, menus.TENANTS, menus.OPERATORS
COMMANDS = {command for by_role in MENUS for menu in by_role.values() for command in menu}
BOTFATHERS_COMMANDS = {"token"}
WITH_CASES = "notice.", "status."
"""The sections in which handlers/screens/wording.py looks for a more particular message."""
FAMILIES = {
    "notice.{}": NoticeKind,
    "alert.{}": AlertKind,
    "alert.{}.advice": AlertKind,
    "member.standing.{}": Standing,
    "members.standing.{}": Standing,
    "member.pays.{}": Basis,
    "figures.ending.{}": set(Ending) - {Ending.RECOVERED, Ending.UNPAID, Ending.CANCELLED},
    "rehearsal.fix.{}": Snag,
    "symptom.{}.fix": [each for each in Symptom if each.severity is not Severity.OK],
}
"""The keys that an enum's members need besides their own, which for `DeclineClass.FUNDS` is "decline_class.funds"."""
UNTRANSLATED = "evidence."

every_language = pytest.mark.parametrize("language", sorted(languages()))


def source_of(*packages):
    return "".join(file.read_text() for file in FILES if file.relative_to(ROOT).parts[0] in packages)


SPEAKING = source_of("handlers", "locales", "miniapp")
SPEAKING += "".join(text for file in (ROOT / "bot").rglob("*.py") if "from locales" in (text := file.read_text()))


@pytest.fixture(scope="module")
def enums():
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in FILES if file.suffix == ".py"]
    names = [value for name in modules if "__" not in name for value in vars(import_module(name)).values()]
    return {each for each in names if isinstance(each, type(Enum)) and each.__module__.startswith(PACKAGES)}


@pytest.fixture(scope="module")
def refusals(enums):
    """The keys that can become a pop-up."""
    named = re.findall(r"(?:Denied|remark)\(\s*(?:\w+\.)*([A-Z]\w+)\.", source_of(*PACKAGES))
    members = {key_of(member) for enum in enums if enum.__name__ in named for member in enum}
    return members | set(re.findall(r'remark\(\s*"([a-z_.]+)"', SPEAKING))


@pytest.fixture(scope="module")
def needed(enums, refusals):
    """An enum with words for one member needs them for all."""
    sections = "|".join({key.partition(".")[0] for key in ENGLISH})
    keys = set(re.findall(rf"""(?<!f)["']((?:{sections})(?:\.\w+)+)(?<!\.html)(?<!\.csv)(?<!\.json)["']""", SPEAKING))
    keys |= set(re.findall(r"""\b(?:words|plain|say|self)\(\s*["']([\w.]+)["']\s*[,)]""", SPEAKING))
    keys |= {key_of(member) for enum in enums if any(key_of(each) in ENGLISH for each in enum) for member in enum}
    keys |= {family.format(member) for family, members in FAMILIES.items() for member in members}
    return keys | refusals | {f"command.{command}" for command in COMMANDS}


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def as_shown(text):
    return parse_html(text.format_map(dict.fromkeys(blanks(text), "1234567890"))).text


def differences(original, translated, plurals):
    """A singular form may leave out the count, as "a member" does."""
    if translated is None or original is None:
        return "missing" if translated is None else "not in English"
    if len(translated) != (plurals if len(original) > 1 else 1):
        return f"has {len(translated)} forms"
    wanted, spare = blanks(original[-1]), {"count"} if plurals == 2 else set()
    first, *rest = map(blanks, translated)
    if any(each != wanted for each in rest) or first not in (wanted, wanted - spare if rest else wanted):
        return f"should have the blanks {sorted(wanted)}"
    return None


def entries(language):
    with (ROOT / f"locales/{language}.po").open("rb") as file:
        return read_po(file)


@pytest.mark.parametrize("language", sorted(languages() - {"en"}))
def test_translation_is_complete(language):
    own, plurals = catalogue(language).forms, entries(language).num_plurals
    keys = {key for key in ENGLISH.keys() | own.keys() if not key.startswith(UNTRANSLATED)}
    found = {key: differences(ENGLISH.get(key), own.get(key), plurals) for key in keys}

    assert {key: fault for key, fault in found.items() if fault} == {}


@pytest.mark.parametrize(
    ("original", "translated"),
    [
        (["{a}"], None),
        (None, ["{a}"]),
        (["{a} {b}"], ["{a}"]),
        (["{a}"], ["{a} {b}"]),
        (["{count}"], ["none"]),
        (["one", "{count}"], ["{count}", "{count}"]),
        (["one", "{count}"], ["{count}", "few", "{count}"]),
        (["one", "{count}"], ["one, or is it 21", "{count}", "{count}"]),
    ],
)
def test_faulty_translation_is_found(original, translated):
    assert differences(original, translated, plurals=3)


@every_language
def test_no_message_is_given_twice(language):
    keys = re.findall(r'^msgid "(.+)"', (ROOT / f"locales/{language}.po").read_text(), re.MULTILINE)

    assert {key for key in keys if keys.count(key) > 1} == set()


def test_english_has_words_for_everything(needed):
    assert not (missing := sorted(needed - ENGLISH.keys())), f"locales/en.po needs {missing}"


def test_english_has_no_words_that_nothing_uses(enums, needed):
    """A key may also be put together, as in f"price.{interval}" or f"{key}.{case}", with a word from the source."""
    quoted = set(re.findall(r"""(?<=["'])[\w.]+(?=["'])""", SPEAKING))
    fillings = set(re.findall(r"""(?<=["'])\w+(?=["'])""", source_of(*PACKAGES)))
    fillings |= {str(member.value) for enum in enums for member in enum}
    templates = re.findall(r"""f["']([a-z_]+\.(?:[\w.]|\{[^}]+\})+)["']""", SPEAKING)
    templates += [f"{start}{{x}}" for start in re.findall(r"""["']([a-z][\w.]+\.)["']""", SPEAKING)]
    patterns = [re.sub(r"\{[^}]+\}", r"(\\w+)", template) for template in templates]

    def is_used(key):
        general, _, case = key.rpartition(".")
        return (
            key in needed | quoted
            or any((found := re.fullmatch(each, key)) and fillings.issuperset(found.groups()) for each in patterns)
            or (general.startswith(WITH_CASES) and case in fillings and is_used(general))
        )

    assert {key for key in ENGLISH if not is_used(key)} == set()


@every_language
def test_telegram_accepts_every_text(language, refusals):
    for key, forms in catalogue(language).forms.items():
        most = 200 if key in refusals else 256 if key.startswith("command.") else 4096
        assert all(len(as_shown(form)) <= most for form in forms), key


@every_language
def test_translation_names_the_commands_that_exist(language):
    named = {
        each for forms in catalogue(language).forms.values() for each in re.findall(r"(?<![\w</])/(\w+)", forms[0])
    }

    assert named <= {"start", *COMMANDS, *BOTFATHERS_COMMANDS}


@every_language
def test_nobody_is_accused(language):
    accusation = re.compile(r"stolen|fraud|\brobad|украден|мошенн", re.IGNORECASE)
    texts = catalogue(language).forms.items()

    assert not [key for key, forms in texts if accusation.search(" ".join(forms))]


def test_nobody_is_given_the_sources_own_words():
    jargon = re.compile(
        r"\b(seats?|standing|intents?|clawbacks?|entitlement|ledger|collector|lanes?|barred|adoptees?)\b", re.IGNORECASE
    )

    assert not [key for key, forms in ENGLISH.items() if jargon.search(as_shown(forms[-1]))]


@every_language
def test_plural_forms_agree_with_the_unicode_rules(language):
    forms = {(Locale(language).plural_form(count), catalogue(language).form_for(count)) for count in range(1000)}

    assert len(forms) == len(dict(forms)) == entries(language).num_plurals


@pytest.fixture
def rewrite(monkeypatch):
    """Gives one language just these messages."""

    def rewrite(language, **forms):
        changed = Catalogue(forms, catalogue(language).form_for)
        monkeypatch.setattr(catalogues, "catalogue", lambda each: changed if each == language else catalogue(each))

    return rewrite


def test_count_chooses_the_form(rewrite):
    rewrite("ru", members=("{count} участник", "{count} участника", "{count} участников"))

    said = [Words("ru").plain("members", count=count) for count in (0, 1, 3, 11, 21, 12_342)]

    assert said == ["0 участников", "1 участник", "3 участника", "11 участников", "21 участник", "12 342 участника"]


def test_message_that_is_not_translated_is_said_in_english(rewrite):
    rewrite("ru")

    assert Words("ru")("button.back") == "Back"


def test_ids_and_years_are_not_grouped(rewrite):
    rewrite("en", line=("{telegram_id} {id} {year} {paid}",))

    assert Words("en")("line", telegram_id=1234567, id=1234, year=2027, paid=1234) == "1234567 1234 2027 1,234"


@pytest.mark.parametrize(
    ("value", "english", "spanish", "russian"),
    [
        (Money(1234550, "eur"), "€12,345.50", "12.345,50 €", "12 345,50 €"),
        (Money(500, "jpy"), "¥500", "500 JPY", "500 ¥"),
        (date(2027, 3, 10), "10 Mar 2027", "10 mar 2027", "10 марта 2027"),
        (
            datetime(2027, 5, 1, 14, tzinfo=UTC),
            "Sat 1 May 2027, 14:00 UTC",
            "sáb 1 may 2027, 14:00 UTC",
            "1 мая 2027, 14:00 UTC",
        ),
        (days(21), "21 days", "21 días", "21 день"),
        (hours(22), "22 hours", "22 horas", "22 часа"),
        (["A", "B", "C"], "A, B, and C", "A, B y C", "A, B и C"),
    ],
)
def test_values_are_written_as_each_language_writes_them(value, english, spanish, russian):
    assert [Words(each).show(value).striptags() for each in ("en-GB", "es-419", "RU")] == [english, spanish, russian]


def test_unknown_language_gets_english_and_values_stay_text():
    words = Words("tlh-QO")

    assert words("button.join", chat="<b>&{chat}") == "Join &lt;b&gt;&amp;{chat}"
    assert words.plain("button.join", chat="<b>&{chat}") == "Join <b>&{chat}"


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("5 días", days(5)),
        ("5 DIAS.", days(5)),
        ("un día y 12 horas", hours(36)),
        ("Una semana", days(7)),
        ("1 año", days(365)),
        ("3 дня", days(3)),
        ("2 Недели", days(14)),
        ("1,5 суток", hours(36)),
        ("1 дн. 12 ч.", hours(36)),
        ("5\N{NO-BREAK SPACE}дней", days(5)),
        ("сутки", days(1)),
        ("días", SpanFault.UNREADABLE),
        ("10 минут", SpanFault.UNREADABLE),
        ("10 m", SpanFault.UNREADABLE),
        ("нет", SpanFault.UNREADABLE),
        ("1,5 часа", SpanFault.NOT_WHOLE_HOURS),
    ],
)
def test_span_can_be_typed_in_any_language(text, span):
    assert read_span(text) == span


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("1, 3 y 7 días", [days(1), days(3), days(7)]),
        ("24 ч., 48 ч. и 3 дня", [days(1), days(2), days(3)]),
        ("1,5 суток, 3 дня", [hours(36), days(3)]),
        ("1, 5 дней", [days(1), days(5)]),
        ("1,5 дня", SpanFault.HALF_OR_LIST),
        ("None.", []),
        ("Ninguno", []),
        ("«нет»", []),
    ],
)
def test_list_can_be_typed_in_any_language(text, spans):
    assert read_spans(text) == spans


@every_language
def test_every_span_that_is_shown_can_be_typed_back(language):
    spans = [timedelta(hours=count * unit) for count in (1, 2, 5, 21) for unit in (1, 24)]

    assert [read_span(Words(language).show(span)) for span in spans] == spans


def test_no_typed_word_has_two_meanings():
    keys = [key for key in ENGLISH if key.startswith("typed.") and key != "typed.singular"]
    meanings = {(word, key) for each in languages() for key in keys for word in folded(Words(each).plain(key)).split()}

    assert len(dict(meanings)) == len(meanings)
