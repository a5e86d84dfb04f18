"""What an experiment does: its cues, and the conditions that combine them."""

from closedloop.protocol.library import library_names, load_protocol
from closedloop.protocol.protocol import Protocol

__all__ = ["Protocol", "library_names", "load_protocol"]
