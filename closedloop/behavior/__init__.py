"""What each larva is doing, judged from the present and the past alone."""

from closedloop.behavior.classifier import EVENT_NAMES, Classifier

__all__ = ["EVENT_NAMES", "Classifier"]
