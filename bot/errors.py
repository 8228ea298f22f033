"""The two ways in which a command ends badly. Each message is for the operator."""


class BadSettings(Exception):
    """A wrong call or setting, with a line for each problem. No line quotes a setting, since it may be a secret."""


class Failed(Exception):
    """The call was right, but the work was not finished. It says how far it got, and what to do."""


def why(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error).partition("\n")[0] or "it did not answer"
