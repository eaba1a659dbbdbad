"""References that another process imports."""


def total(x, y):
    return x + y
