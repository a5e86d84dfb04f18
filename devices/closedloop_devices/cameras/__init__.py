"""Cameras. To add one, write its settings in a new file and name them in `RealCamera`."""

from closedloop_devices.cameras.camera import Camera, CameraSettings, Frame, Image
from closedloop_devices.cameras.micro_manager import MicroManager
from closedloop_devices.cameras.opencv import OpenCv
from closedloop_devices.cameras.video import Video

RealCamera = MicroManager | OpenCv | Video

__all__ = ["Camera", "CameraSettings", "Frame", "Image", "MicroManager", "OpenCv", "RealCamera", "Video"]
