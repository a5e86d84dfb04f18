"""Closed-loop optogenetics for Drosophila larvae.

Names load on first use, so that importing the package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from closedloop.analysis.report import report as report
    from closedloop.analysis.rescoring import rescore as rescore
    from closedloop.analysis.senses import sensed as sensed
    from closedloop.batch import cluster as cluster
    from closedloop.errors import InputError as InputError
    from closedloop.errors import RunFailed as RunFailed
    from closedloop.experiment.checking import check as check
    from closedloop.experiment.importing import import_tracks as import_tracks
    from closedloop.experiment.running import run as run
    from closedloop.experiment.simulating import simulate as simulate
    from closedloop.experiment.tracking import track as track
    from closedloop.protocol import Protocol as Protocol
    from closedloop.protocol import load_protocol as load_protocol
    from closedloop.rig import Larva as Larva
    from closedloop.rig import Rig as Rig
    from closedloop.rig import load_rig as load_rig
    from closedloop.session.session import Session as Session
    from closedloop.session.session import load_session as load_session
    from closedloop.tracking import Tracker as Tracker

_HOMES = {
    "InputError": "errors",
    "Larva": "rig",
    "Protocol": "protocol",
    "Rig": "rig",
    "RunFailed": "errors",
    "Session": "session.session",
    "Tracker": "tracking",
    "check": "experiment.checking",
    "cluster": "batch",
    "import_tracks": "experiment.importing",
    "load_protocol": "protocol",
    "load_rig": "rig",
    "load_session": "session.session",
    "report": "analysis.report",
    "rescore": "analysis.rescoring",
    "run": "experiment.running",
    "sensed": "analysis.senses",
    "simulate": "experiment.simulating",
    "track": "experiment.tracking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'closedloop' has no attribute {name!r}")
    return getattr(importlib.import_module(f"closedloop.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
