"""Reads deploy/Dockerfile."""

from tests.support.servers import ROOT


def stages():
    """Each stage's instructions, as lists of their arguments by keyword."""
    found = []
    for line in (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines():
        keyword, _, arguments = line.partition(" ")
        if keyword == "FROM":
            found.append({})
        if found and keyword.isupper():
            found[-1].setdefault(keyword, []).append(arguments.split())
    return found
