"""Train SurgAnt-ViVQA.

    accelerate launch train_surgant.py --data DATA --output-dir RUN [--preset paper]

Every `TrainingArguments` flag works too. docs/training.md has the rest.
"""

import sys

from surgant.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
