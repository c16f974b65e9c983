"""Apply a plan: schedule it, journal it, send it, verify it, and resume or undo it later."""
