"""Ground CLIP in one dataset after another.

    accelerate launch train_clip_stages.py --stages JIGSAWS CHOLEC80 --output-dir RUN [--preset paper]

Every `TrainingArguments` flag works too. docs/staged-clip.md has the rest.
"""

import sys

from surgant.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train-clip", *sys.argv[1:]]))
