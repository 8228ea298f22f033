"""All the tables, for the few jobs that concern every one."""

from graphlib import TopologicalSorter
from typing import Any

from tortoise import Tortoise

from billing.records.models import Record


def children_first() -> list[type[Record]]:
    models: Any = Tortoise.apps.get_models_iterable() if Tortoise.apps else ()
    return list(TopologicalSorter({table: parents_of(table) for table in models}).static_order())[::-1]


def parents_of(table: type[Record]) -> set[type[Record]]:
    fields: dict[str, Any] = table._meta.fields_map
    return {fields[name].related_model for name in table._meta.fk_fields | table._meta.o2o_fields} - {table}
