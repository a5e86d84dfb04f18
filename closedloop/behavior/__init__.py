"""What each larva is doing, judged from the present and the past alone."""

from closedloop.behavior.classifier import Classifier

__all__ = ["Classifier"]
