"""Whether copies of a video are known by their pictures, and other operations are not taken for copies.

Usage: python -m benchmarks.copies VIDEO [VIDEO ...] [--others VIDEO ...] [--minutes M]

Every video must show another operation. Copies are made of the first M minutes of each VIDEO, and compared
with the whole. Whole videos, the --others too, are compared with each other and with each other's excerpts.
A margin is the agreement over what a copy needs, so 1 or more means "a copy".
"""

import argparse
import subprocess
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe
from tabulate import tabulate

from surgant.video.signatures import Signature

H264 = "-c:v libx264 -preset ultrafast"
COPIES = {
    "H.264, CRF 35": f"{H264} -crf 35",
    "MPEG-4, 128 x 96": "-vf scale=128:96 -c:v mpeg4 -q:v 10",
    "one frame a second": f"-vf fps=1:round=up,scale=160:-2 {H264}",
    "start trimmed by 2.5 s": f"-ss 2.5 -vf scale=160:-2 {H264}",
    "brighter, more contrast": f"-vf scale=160:-2,eq=brightness=0.05:contrast=1.2:gamma=1.2 {H264}",
    "black bars added": f"-vf scale=160:-2,pad=iw*1.5:ih:iw/4:0 {H264}",
    "5% cropped from each side": f"-vf crop=iw*0.9:ih*0.9,scale=160:-2 {H264}",
    "a corner blacked out": f"-vf scale=160:-2,drawbox=0:0:iw/3:ih/8:black:fill {H264}",
}
EXCERPT_SECONDS = (20, 30, 60, 120, 240)


def margin(one: Signature, other: Signature) -> float:
    return one.agreement(other) / one.needed_agreement(other)


def copy_margin(video: Path, options: str, minutes: float, whole: Signature) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        source, copy = ["-t", str(60 * minutes), "-i", str(video)], Path(scratch, "copy.mp4")
        subprocess.run([get_ffmpeg_exe(), "-v", "error", *source, *options.split(), copy], check=True)
        return margin(Signature.of([copy]), whole)


def excerpts(signature: Signature, seconds: int) -> list[Signature]:
    words = signature._words
    return [
        Signature(words[start : start + seconds]) for start in range(0, len(words) - seconds + 1, seconds)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--others", nargs="+", type=Path, default=[])
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    wholes = {video: Signature.of([video]) for video in (*arguments.videos, *arguments.others)}
    margins = {
        name: [copy_margin(video, options, arguments.minutes, wholes[video]) for video in arguments.videos]
        for name, options in COPIES.items()
    }
    pairs = list(permutations(wholes.values(), 2))
    margins["other operations, whole"] = [margin(*pair) for pair in pairs if id(pair[0]) < id(pair[1])]
    for seconds in EXCERPT_SECONDS:
        found = [margin(part, other) for one, other in pairs for part in excerpts(one, seconds)]
        margins[f"other operations, {seconds} s"] = found
    rows = [
        [name, len(found), (np.array(found) >= 1).sum(), min(found), max(found)]
        for name, found in margins.items()
        if found
    ]
    print(tabulate(rows, ["", "pairs", "taken for copies", "least margin", "most"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
