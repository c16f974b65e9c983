"""Playbooks and runbooks: their syntax, parameters and expressions, and the checks made when they are loaded."""
