"""A large Terraform plan, made of copies of the example's VM."""

import json
from pathlib import Path
from typing import Any

EXAMPLE = Path(__file__).parent.parent / "examples" / "tfplan.json"


def large_plan(count: int) -> dict[str, Any]:
    """Every VM is replaced over a label. One in ten also gets a new image, which makes its replacement real."""
    plan: dict[str, Any] = json.loads(EXAMPLE.read_text())
    template = json.dumps(plan["resource_changes"][0])
    resources = []
    for index in range(count):
        resource = json.loads(template.replace("web-1", f"web-{index}"))
        resource |= {"address": f"{resource['address']}[{index}]", "index": index}
        if index % 10 == 9:
            resource["change"]["replace_paths"].append(["boot_disk", 0, "initialize_params", 0, "image"])
        resources.append(resource)

    def values(side: str) -> dict[str, Any]:
        return {
            "root_module": {"resources": [{"address": r["address"], "values": r["change"][side]} for r in resources]}
        }

    # fixer has no use for the last two, but a real plan has them, and they must be parsed.
    return plan | {
        "resource_changes": resources,
        "planned_values": values("after"),
        "prior_state": {"values": values("before")},
    }
