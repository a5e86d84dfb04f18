"""`closedloop rescore`."""

from typing import Annotated

import typer

from closedloop_app.cli.options import Sessions, Turns
from closedloop_app.cli.terminal import say


def rescore(
    sessions: Sessions,
    turns: Turns = "closedloop",
    mend_heads: Annotated[bool, typer.Option("--mend-heads", help="Carry each head swap back to its cause.")] = False,
) -> None:
    """Score stored tracks again, into each session's derived folder."""
    from closedloop.analysis.rescoring import rescore
    from closedloop.session.session import find_sessions

    for session in find_sessions(sessions):
        scored = rescore(session, turns, mend_heads, save=True)
        say(f"{(scored.events['event'] == 'turn').sum():,} turns: {scored.folder}")
