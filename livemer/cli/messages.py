"""Messages for the person at the terminal."""

import sys

from livemer.text import printable


def said(message: str) -> str:
    return f"livemer: {printable(message)}"


def say(message: str) -> None:
    print(said(message), file=sys.stderr, flush=True)
