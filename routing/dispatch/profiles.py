"""The two sides of a match, reduced to what the matcher reads.

Each is stored as canonical JSON, so equal needs share a class and equal devices a census entry.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from outrider.api.tasks import TaskOptions
from outrider.byok import RuntimeCapabilities, RuntimeId, RuntimeInfo
from routing.dispatch.runtimes import STOCK, Feature, features_of

SIGNED_IN = "signed_in"

_CAPABILITIES = ("steer", "resume", "approval_interactive")
_MODES = STOCK["claude"].modes


@dataclass(frozen=True, eq=False)
class Needs:
    mode: str
    features: tuple[Feature, ...]
    requires: tuple[str, ...]
    labels: tuple[tuple[str, str], ...]
    runtime: RuntimeId | None = None
    device: str | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    abilities: Mapping[RuntimeId, frozenset[str]]  # its modes, capabilities and SIGNED_IN
    labels: Mapping[str, str]


canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


def needs_json(task: TaskOptions) -> str:
    named = {"runtime": task.runtime, "device": task.device}
    return canonical(
        {
            "mode": task.policy.mode,
            "features": features_of(task.policy),
            "requires": sorted(set(task.requires)),
            "labels": sorted(task.labels.items()),
            **{name: value for name, value in named.items() if value},
        }
    )


def abilities_json(runtimes: Iterable[RuntimeInfo]) -> str:
    return canonical({runtime.id: sorted(_abilities(runtime)) for runtime in runtimes})


def _abilities(runtime: RuntimeInfo) -> set[str]:
    stock = STOCK[runtime.id]
    if runtime.capabilities is None:
        abilities = {*stock.modes, *stock.capabilities}
    else:
        said: RuntimeCapabilities = runtime.capabilities
        modes = stock.modes if said.permission_modes is None else said.permission_modes
        abilities = {*modes} & {*_MODES} | {name for name in _CAPABILITIES if getattr(said, name)}
    return abilities if runtime.auth_present is False else abilities | {SIGNED_IN}


@lru_cache(maxsize=4096)
def parse_needs(text: str) -> Needs:
    fields = json.loads(text)
    return Needs(
        mode=fields["mode"],
        features=tuple(fields["features"]),
        requires=tuple(fields["requires"]),
        labels=tuple(map(tuple, fields["labels"])),
        runtime=fields.get("runtime"),
        device=fields.get("device"),
    )


@lru_cache(maxsize=16384)
def parse_profile(abilities: str, labels: str) -> Profile:
    runtimes = {runtime: frozenset(names) for runtime, names in json.loads(abilities).items()}
    return Profile(runtimes, json.loads(labels))
