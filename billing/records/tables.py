"""All the tables, for the few jobs that concern every one."""

from graphlib import TopologicalSorter
from typing import Any

from tortoise import Tortoise

from billing.records.models import Record


def children_first() -> list[type[Record]]:
    models: Any = Tortoise.apps.get_models_iterable() if Tortoise.apps else ()
    return list(TopologicalSorter({table: parents_of(table) for table in models}).static_order())[::-1]


async def delete_with_children(row: Record) -> None:
    """With every row that refers to it. Call it in a transaction."""
    for table in children_first():
        for name, parent in _references(table).items():
            if parent is type(row):
                await table.filter(**{f"{name}_id": row.id}).delete()
    await row.delete()


def parents_of(table: type[Record]) -> set[type[Record]]:
    return set(_references(table).values()) - {table}


def _references(table: type[Record]) -> dict[str, type[Record]]:
    fields: dict[str, Any] = table._meta.fields_map
    return {name: fields[name].related_model for name in table._meta.fk_fields}
