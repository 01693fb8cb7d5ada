"""An exception's type says whose fault it is. Any other type is a fault of ours."""


class WarpgradeError(Exception):
    """Wrong use or a broken installation. The message names the cause and is fit to show as it is."""


class ExerciseError(WarpgradeError):
    """The fault of an exercise's author. `for_staff` is the whole message, where that could give away a hidden case."""

    def __init__(self, message: str, for_staff: str | None = None) -> None:
        super().__init__(message)
        self.for_staff = for_staff


class StudentError(Exception):
    """The student's code cannot be run at all. Its arguments are the raw findings that say why."""
