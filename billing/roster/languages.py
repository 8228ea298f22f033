"""Whether a person's language is their own choice, or Telegram's."""

from billing.records.models import Person


async def chosen_by(telegram_id: int) -> str | None:
    person = await Person.get_or_none(telegram_id=telegram_id)
    return person.chosen_language if person else None
