"""Each module here registers its commands. They import the engine inside their bodies, to keep `--help` quick."""
