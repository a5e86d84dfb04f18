"""A user's own cue."""

import ast
import math
import sys
import types
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import NormalDist
from typing import Annotated, Any, Literal, Self

from pydantic import JsonValue, PlainSerializer, WithJsonSchema, model_validator

from closedloop.description import Mistake, Positive, suggestion
from closedloop.errors import InputError, RunFailed
from closedloop.records import Event, Pose
from closedloop.stimulus import seeds
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import Runner, SeededCue
from closedloop.stimulus.timeline import Timeline

SHORTEST_WAIT_S = 1e-4


def name_of(function: Any) -> str:
    return function if isinstance(function, str) else getattr(function, "__name__", type(function).__name__)


class Tools:
    """What a user's cue is given besides the time, the pose and the events."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.t_s, self.next_s = 0.0, math.inf

    def uniform(self, rate_hz: float, stream: int = 0) -> float:
        """A number from 0 to 1 that changes `rate_hz` times a second, on time whatever the frames do.

        It depends on the seed, the stream and the time alone, so a skipped frame changes nothing.
        """
        step = int(self.t_s * rate_hz)
        self.next_s = min(self.next_s, (step + 1) / rate_hz)
        return seeds.draw(self._context.seed, stream, float(rate_hz), step)

    def normal(self, rate_hz: float, stream: int = 0) -> float:
        """The same, from the standard normal distribution."""
        return NormalDist().inv_cdf(self.uniform(rate_hz, stream))

    def emit(self, event: str, value: float = math.nan) -> None:
        """Add a row to events.csv. Its name there begins with `cue_`, so that it is never taken for one of ours."""
        self._context.emit(f"cue_{event}", float(value))


class Script(SeededCue):
    """Your own function or class, called as `(t_s, pose, events, tools)` at every frame.

    It returns a level in W/m², or a level and the time at which to be called next.
    """

    kind: Literal["script"] = "script"
    function: Annotated[Any, PlainSerializer(name_of, when_used="json"), WithJsonSchema({"type": "string"})]
    """Its name in the file. In Python, the function or class itself."""
    file: Path | None = None
    max_w_m2: Positive
    """The most that it will ask for. More ends the run."""
    settings: dict[str, JsonValue] = {}
    """Keywords for the function, or for the class, which is made once for each arena."""
    follows_animal: bool = True
    """If so, it is dark until there is a pose. If not, it can serve a group, and the pose may be None."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (isinstance(self.function, str) if self.file else callable(self.function)):
            raise Mistake("give a file and the name of a function in it, or in Python the function alone", "function")
        return self

    def needs_animal(self) -> bool:
        return self.follows_animal

    def ceiling(self, context: Context) -> Timeline:
        if self.file:
            self._compile(self.file, context)
        return self.while_on(self.max_w_m2, context)

    def _compile(self, file: Path, context: Context) -> types.CodeType:
        try:
            tree = ast.parse(context.files.text(file), str(file))
        except SyntaxError as error:
            raise InputError(f"{file}, line {error.lineno}: {error.msg}") from error
        defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        if self.function not in defined:
            raise InputError(f'{file} defines no "{self.function}". {suggestion(self.function, defined)}')
        return compile(tree, str(file), "exec")

    def _load(self, context: Context) -> Callable[..., Any]:
        function = self.function
        try:
            if self.file:
                module = sys.modules[f"cue {context.name}"] = types.ModuleType(f"cue {context.name}")
                module.__file__ = str(self.file)
                exec(self._compile(self.file, context), vars(module))
                function = getattr(module, function)
            loaded: Callable[..., Any] = (
                function(**self.settings) if isinstance(function, type) else partial(function, **self.settings)
            )
        except Exception as error:
            raise InputError(f'The cue "{context.name}" raised {error!r} as it was loaded.') from error
        return loaded

    def runner(self, context: Context) -> Runner:
        function, tools, most = self._load(context), Tools(context), self.max_w_m2

        def run(t_s: float, pose: Pose | None, events: Sequence[Event]) -> tuple[float, float]:
            if pose is None and self.follows_animal:
                return 0.0, math.inf
            tools.t_s, tools.next_s = t_s, math.inf
            try:
                answer = function(t_s, pose, events, tools)
                level, next_s = map(float, answer if isinstance(answer, tuple) else (answer, math.inf))
            except Exception as error:
                raise RunFailed(f'The cue "{context.name}" raised {error!r} at {t_s:.3f} s.') from error
            if not 0 <= level <= most * (1 + 1e-9) or math.isnan(next_s):
                raise RunFailed(f'The cue "{context.name}" gave {answer} at {t_s:.3f} s. It may give 0 to {most:g}.')
            if next_s < t_s - SHORTEST_WAIT_S:
                raise RunFailed(
                    f'The cue "{context.name}" asked at {t_s:.3f} s to be called at {next_s:g} s, which is past.'
                )
            return level, max(min(next_s, tools.next_s), t_s + 1e-6 if next_s > t_s else t_s + SHORTEST_WAIT_S)

        return run
