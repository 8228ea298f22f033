"""A form that is filled in over several messages, and kept between them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from aiogram.fsm.context import FSMContext
from pydantic import BaseModel

from handlers.creator.desk import Desk
from handlers.screens.screen import Screen
from handlers.talk import Talk

FormT = TypeVar("FormT", bound=BaseModel)


@dataclass(frozen=True)
class Dialog(ABC, Generic[FormT]):
    name: ClassVar[str]
    """Its state in the storage."""
    form_type: ClassVar[type[Any]]

    desk: Desk
    state: FSMContext
    form: FormT

    @classmethod
    async def resumed(cls, desk: Desk, state: FSMContext) -> Self:
        return cls(desk, state, cls.form_type.model_validate(await state.get_data()))

    @classmethod
    async def behind_button(cls, desk: Desk, state: FSMContext, key: str) -> Self | None:
        """None if that dialog is over."""
        data = await state.get_data()
        if await state.get_state() != cls.name:
            return None
        dialog = cls(desk, state, cls.form_type.model_validate(data))
        return dialog if dialog.key == key else None

    @property
    @abstractmethod
    def key(self) -> str:
        """What its buttons carry."""

    @property
    def talk(self) -> Talk:
        return self.desk.talk

    async def remember(self) -> None:
        await self.state.set_data(self.form.model_dump(mode="json"))
        await self.state.set_state(self.name)

    async def discard(self) -> None:
        await self.state.clear()
        await self.talk.show(Screen(self.talk.words("cancel.done")))
