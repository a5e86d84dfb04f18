"""Recordings that are pictures: a folder of them, or a TIFF stack. Neither gives its frame rate."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from closedloop_devices.cameras.camera import Image
from closedloop_devices.settings import DeviceError

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".tif", ".tiff")


class Folder:
    """Its pictures in the order of their numbers, so that 9 comes before 10."""

    fps = 0.0

    def __init__(self, path: Path) -> None:
        files = [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.name[0] != "."]
        series = {re.sub(r"\d+", "#", file.stem.lower()) for file in files}
        if len(series) != 1:
            found = f"pictures named in several ways ({', '.join(sorted(series)[:4])})" if files else "no pictures"
            raise DeviceError(f"The folder {path} holds {found}. It needs one numbered series.")
        self._files = sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)])
        self.count, self._number = len(files), 0
        self.first = self.image()

    def advance(self) -> Iterator[float]:
        for number in range(self.count):
            self._number = number
            yield 0.0

    def image(self) -> Image:
        import cv2  # slow to import, and describing a rig does not need it

        file = self._files[self._number]
        try:
            image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_ANYDEPTH)
        except (OSError, cv2.error):
            image = None
        if image is None or (self._number and image.shape != self.first.shape):
            raise DeviceError(f"{file}, frame {self._number}, cannot be read or is of another size than the first.")
        return image

    def close(self) -> None:
        pass


class Stack:
    fps = 0.0

    def __init__(self, path: Path) -> None:
        from PIL import TiffImagePlugin

        self._path, self._number, self.count = path, 0, 0
        try:
            self._tiff = TiffImagePlugin.TiffImageFile(path)
        except Exception as error:  # Pillow has no one type for a damaged file
            raise self._unreadable() from error
        self.first = self.image()
        if claimed := re.search(r"^images=(\d+)", str(self._tiff.tag_v2.get(270, "")), re.MULTILINE):  # ImageJ's
            self.count = int(claimed[1])

    def advance(self) -> Iterator[float]:
        while True:
            yield 0.0
            self._number += 1
            try:
                with warnings.catch_warnings(action="error"):  # it only warns of a page that is cut off
                    self._tiff.seek(self._number)
            except EOFError:
                break
            except Exception as error:
                raise self._unreadable() from error
        if self._number < self.count:
            raise self._unreadable()

    def image(self) -> Image:
        try:
            image = np.asarray(self._tiff if self._tiff.mode.startswith(("I", "F")) else self._tiff.convert("L"))
        except Exception as error:
            raise self._unreadable() from error
        return image.astype(image.dtype.newbyteorder("="), copy=False)

    def _unreadable(self) -> DeviceError:
        return DeviceError(f"The stack {self._path} is cut short or damaged at frame {self._number}.")

    def close(self) -> None:
        self._tiff.close()
