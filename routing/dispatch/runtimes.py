"""What each stock runtime offers and refuses.

A daemon advertises its modes and capabilities, and is believed. It does not advertise the policies
that it cannot enforce: it accepts such a task and then fails it. Those come from this table alone.
"""

from dataclasses import dataclass
from typing import Literal

from outrider.byok import Policy, RuntimeId

Feature = Literal["network_off", "network_on", "allow_tools", "deny_tools", "deny_tools_readonly"]

FEATURE_NAMES: dict[Feature, str] = {
    "network_off": "network: false",
    "network_on": "network: true",
    "allow_tools": "allowTools",
    "deny_tools": "denyTools",
    "deny_tools_readonly": "denyTools",
}


@dataclass(frozen=True)
class Stock:
    modes: tuple[str, ...]
    capabilities: tuple[str, ...]
    refuses: tuple[Feature, ...]


# In the order that a daemon itself prefers them.
STOCK: dict[RuntimeId, Stock] = {
    "claude": Stock(
        modes=("auto", "readonly", "confirm", "plan"),
        capabilities=("resume", "approval_interactive"),
        refuses=("network_off", "deny_tools"),
    ),
    "codex": Stock(
        modes=("auto", "readonly"),
        capabilities=("resume",),
        refuses=("network_on", "allow_tools", "deny_tools", "deny_tools_readonly"),
    ),
    "pi": Stock(
        modes=("auto", "readonly"),
        capabilities=("resume", "steer"),
        refuses=("network_off",),
    ),
}


def features_of(policy: Policy) -> tuple[Feature, ...]:
    """The parts of a policy that some runtime refuses."""
    features: list[Feature] = []
    if policy.network is not None:
        features.append("network_on" if policy.network else "network_off")
    if policy.allow_tools:
        features.append("allow_tools")
    if policy.deny_tools:
        features.append("deny_tools_readonly" if policy.mode == "readonly" else "deny_tools")
    return tuple(features)


def refused_feature(runtime: RuntimeId, features: tuple[Feature, ...]) -> str | None:
    refused = (feature for feature in features if feature in STOCK[runtime].refuses)
    return next((FEATURE_NAMES[feature] for feature in refused), None)


def why_no_runtime(policy: Policy, runtime: RuntimeId | None) -> str | None:
    """Why this policy could never run (on `runtime`, if one is named); None if it could."""
    reasons = []
    for name in [runtime] if runtime else STOCK:
        if policy.mode not in STOCK[name].modes:
            reasons.append(f"{name} has no mode {policy.mode}")
        elif feature := refused_feature(name, features_of(policy)):
            reasons.append(f"{name} cannot enforce {feature}")
        else:
            return None
    return "; ".join(reasons)
