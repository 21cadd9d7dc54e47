"""Prints what Home Assistant would install on its first start with the demo devices, so that it can run without a network."""

import json
import sys
from pathlib import Path

import homeassistant
from homeassistant.generated.entity_platforms import EntityPlatforms

# What it always sets up, and what those import without naming it in their manifests.
ALWAYS = """analytics api application_credentials automation backup brands cloud config demo frontend hardware hassio isal
labs logger marketplace network onboarding person recorder script system_health system_log tag usb websocket_api zone"""


def main() -> None:
    components = Path(homeassistant.__file__).parent / "components"
    waiting: list[str] = ALWAYS.split() + [platform.value for platform in EntityPlatforms]
    seen: set[str] = set()
    requirements: set[str] = set()
    while waiting:
        name = waiting.pop()
        path = components / name / "manifest.json"
        if name in seen or not path.exists():
            continue
        seen.add(name)
        manifest = json.loads(path.read_text())
        requirements.update(manifest.get("requirements", []))
        waiting += manifest.get("dependencies", []) + manifest.get("after_dependencies", [])
    sys.stdout.write("\n".join(sorted(requirements)) + "\n")


main()
