"""Lanes that live ahead of real time."""

from tortoise import fields

from billing.records.models.base import Record


class Leap(Record):
    lane = fields.CharField(max_length=128, unique=True)
    seconds = fields.BigIntField(default=0)
