"""Plans that Terraform and the Google provider wrote, without the sections that fixer does not read."""

import json
from pathlib import Path

PLANS = Path(__file__).parent / "plans"
EXAMPLE = Path(__file__).parents[2] / "examples" / "tfplan.json"
ZONE = "//compute.googleapis.com/projects/acme-prod/zones"
PARAMS = ["boot_disk", 0, "initialize_params", 0]
DISCARD = "THROW THE SAVED TERRAFORM PLAN AWAY"


def path_of(name):
    return PLANS / name / "plan.json"


def load(path):
    """A plan to edit, and the change of its last resource."""
    plan = json.loads(path.read_text())
    return plan, plan["resource_changes"][-1]["change"]


def params(side):
    return side["boot_disk"][0]["initialize_params"][0]


def estate(folder):
    """The VMs and disks as they were when a folder's plan was made."""
    live = json.loads((folder / "live.json").read_text())
    return {
        f"//compute.googleapis.com/{name}": {key: value for key, value in body.items() if key != "users"}
        for name, body in live.items()
        if "/zones/" in name
    }


def with_script(change, old, new):
    change["before"]["metadata_startup_script"], change["after"]["metadata_startup_script"] = old, new
    change["replace_paths"].append(["metadata_startup_script"])


def with_size(change, new):
    params(change["after"])["size"] = new
    change["replace_paths"].append([*PARAMS, "size"])
