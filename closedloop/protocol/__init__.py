"""What an experiment does: its cues, and the conditions that combine them."""

from closedloop.protocol.library import library_names, load_protocol
from closedloop.protocol.protocol import Protocol
from closedloop.protocol.series import Animal, Group, Integration, Schedule, Trials

__all__ = ["Animal", "Group", "Integration", "Protocol", "Schedule", "Trials", "library_names", "load_protocol"]
