"""Google Cloud: its discovery documents, resource kinds and names, and how to talk to it."""
