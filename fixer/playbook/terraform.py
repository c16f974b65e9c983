"""The `terraform` section of a playbook."""

from fixer.base.models import Model


class Terraform(Model):
    """How the playbook relates to Terraform."""

    advice: str = ""
    """What to change in the configuration so that the next apply keeps the fix."""
