"""`python -m refcft`, which is the same as `refcft`."""

from refcft.cli import program

if __name__ == "__main__":
    program()
