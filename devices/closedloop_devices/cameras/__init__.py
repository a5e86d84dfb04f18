"""Cameras. To add one, write its settings in a new file and name them in `RealCamera`."""

from closedloop_devices.cameras.camera import Camera, CameraSettings, Frame, Image
from closedloop_devices.cameras.video import Video

RealCamera = Video

__all__ = ["Camera", "CameraSettings", "Frame", "Image", "RealCamera", "Video"]
