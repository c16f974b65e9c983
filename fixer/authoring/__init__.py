"""Tools for those who write playbooks: a starting point, validation, cases and schemas for editors."""
