"""What a button may carry."""

from typing import Annotated

from pydantic import Field

from billing.selling.offers import CODE
from billing.tokens import TOKEN

Code = Annotated[str, Field(pattern=f"^{CODE}$")]
Token = Annotated[str, Field(pattern=f"^{TOKEN}$")]
Id = Annotated[int, Field(gt=-(2**63), lt=2**63)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
