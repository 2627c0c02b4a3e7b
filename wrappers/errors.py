"""The errors that this package raises. Each message is one line that names the cause."""


class WrapperError(Exception):
    """Bad input, or a job that cannot be done with it."""


class LearningError(WrapperError):
    """The examples teach no wrapper."""


class OpenFormatError(LearningError):
    """The pages leave open how a field is written. Each choice is a type, with what it would give."""

    def __init__(self, field: str, text: str, choices: dict[str, object]) -> None:
        super().__init__(field, text, choices)
        self.field, self.text, self.choices = field, text, choices

    def __str__(self) -> str:
        choices = " or ".join(f"{kind} for {value}" for kind, value in self.choices.items())
        return f"{self.field}: the pages leave open what {self.text!r} means; give it the type {choices}"


class RepairError(WrapperError):
    """No repair could be shown to be right."""


class FormatError(WrapperError):
    """A file or a rule is not written as expected."""


class LimitError(WrapperError):
    """The input is past one of the limits in `wrappers.limits`."""


class LabelWarning(UserWarning):
    """Learning set a label aside: it is not on its page, or it contradicts the others."""
