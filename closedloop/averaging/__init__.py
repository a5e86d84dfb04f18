"""The average of a stimulus around events, the same while a run goes on and after it."""

from closedloop.averaging.blocks import Average, BlockSums
from closedloop.averaging.triggered import TriggeredAverage, Window

__all__ = ["Average", "BlockSums", "TriggeredAverage", "Window"]
