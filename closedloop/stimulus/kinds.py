"""Every kind of cue. Files, the schema and the reference all learn of one from here."""

from typing import Annotated

from pydantic import Field

from closedloop.stimulus.fields import AnyField
from closedloop.stimulus.quest import Quest
from closedloop.stimulus.script import Script
from closedloop.stimulus.surroundings import Manual, Temperature
from closedloop.stimulus.timed_kinds import TimedKinds
from closedloop.stimulus.triggered import Triggered

AnyCue = Annotated[
    AnyField | TimedKinds | Triggered | Quest | Script | Temperature | Manual, Field(discriminator="kind")
]
