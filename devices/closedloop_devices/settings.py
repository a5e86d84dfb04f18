"""What the settings of every device share."""

from pydantic import BaseModel, ConfigDict

DANGER = "MAY STILL BE ON"
"""In each message about a light or a plate that could not be turned off. The window keeps those in view by it."""


class DeviceError(Exception):
    """A device is missing, wrong or has stopped. The message names it and says what to try."""


class DeviceSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
