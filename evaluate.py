"""The same as `cardclash evaluate`; see `python evaluate.py --help`."""

from cardclash.cli import main

if __name__ == "__main__":
    main("evaluate")
