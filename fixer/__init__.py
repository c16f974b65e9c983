"""Repair Google Cloud resources in place."""

__version__ = "0.1.0"
