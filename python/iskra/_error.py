class Error(Exception):
    """Any error of iskra's. `condition` is Spark's name for it, such as `DIVIDE_BY_ZERO`."""

    __module__ = "iskra"

    def __init__(self, message: str, condition: str) -> None:
        super().__init__(message, condition)
        self.condition = condition

    def __str__(self) -> str:
        return str(self.args[0])


def error(condition: str, message: str) -> Error:
    """An error in the form that the engine's have."""
    return Error(f"[{condition}] {message}", condition)
