"""The errors that this package raises. Each message is one line that names the cause."""


class WrapperError(Exception):
    """Bad input, or a job that cannot be done with it."""


class LearningError(WrapperError):
    """The examples teach no wrapper."""


class RepairError(WrapperError):
    """No repair could be shown to be right."""


class FormatError(WrapperError):
    """A file or a rule is not written as expected."""


class LimitError(WrapperError):
    """The input is past one of the limits in `wrappers.limits`."""


class LabelWarning(UserWarning):
    """Learning set a label aside: it is not on its page, or it contradicts the others."""
