"""The same as `cardclash train`; see `python train.py --help`."""

from cardclash.cli import main

if __name__ == "__main__":
    main("train")
