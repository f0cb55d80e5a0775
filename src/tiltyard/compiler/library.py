"""Those of Python's built-in functions that are compiled as rules are, from these definitions."""


def abs_(number: int) -> int:
    return -number if number < 0 else number + 0  # Adding makes True 1.


def divmod_(number: int, divisor: int) -> tuple[int, int]:
    return number // divisor, number % divisor
