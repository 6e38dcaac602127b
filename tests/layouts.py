"""Writers of small synthetic folders in each public dataset's layout.

A picture's colour tells its label, so a model can learn from it; its noise differs by case, so no two videos
are alike. A script is a list of (label id, seconds).
"""

import av
import numpy as np
from PIL import Image

from surgant.procedures import builtin

SIZE = 32
CHOLEC80_PHASES, CHOLEC80_TOOLS = (
    [name.title().replace(" ", "") for name in track.names] for track in builtin("cholec80").tracks.values()
)


def each_second(script):
    return [label for label, seconds in script for _ in range(seconds)]


def varied_script(labels, number):
    """Return a script of 3 to 6 seconds a label, different for each case number below 4 ** len(labels)."""
    return [(label, 3 + (number >> 2 * place) % 4) for place, label in enumerate(labels)]


def pictures(labels, seed):
    noise = np.random.default_rng(seed)
    for label in labels:
        colour = np.random.default_rng(label + 1).integers(20, 216, 3)
        yield (colour + noise.integers(0, 40, (SIZE, SIZE, 3))).astype(np.uint8)


def write_video(path, labels, seed, rate=1):
    """Write a frame for each of the labels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=rate, width=SIZE, height=SIZE)
        for picture in pictures(labels, seed):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())


def write_lines(path, lines, ending="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}{ending}" for line in lines), newline="")


def write_cholec80(folder, numbers=(1, 2, 3, 4), *, script=None, video=True, stride=1, ids=False):
    """Write phases at every `stride`-th frame, and tools. The tool in use has the id of the phase."""
    for number in numbers:
        name, phases = f"video{number:02}", each_second(script or varied_script(range(7), number))
        spelt = range(7) if ids else CHOLEC80_PHASES
        rows = (f"{frame}\t{spelt[phases[frame // 25]]}" for frame in range(0, 25 * len(phases), stride))
        write_lines(folder / "phase_annotations" / f"{name}-phase.txt", ["Frame\tPhase", *rows])
        tools = ([25 * t, *(int(tool == phase) for tool in range(7))] for t, phase in enumerate(phases))
        rows = ("\t".join(map(str, row)) for row in (["Frame", *CHOLEC80_TOOLS], *tools))
        write_lines(folder / "tool_annotations" / f"{name}-tool.txt", rows)
        if video:
            write_video(folder / "videos" / f"{name}.mp4", phases, number)
    return folder


def pitvis_script(number):
    return [(-1, 2), *varied_script((1, 4, 8, 5, 7, 12), number), (-1, 2)]


def write_pitvis_release(folder, numbers=(1, 2, 3, 4), *, script=None, video=True):
    """Write the public release. The first instrument has the id of the step, and the second is suction."""
    for number in numbers:
        steps = each_second(script or pitvis_script(number))
        rows = (f"{number},{t},{step},{step},{16 if step > 0 else -2}" for t, step in enumerate([*steps, -1]))
        header = "int_video,int_time,int_step,int_instrument1,int_instrument2"
        write_lines(folder / f"annotations_{number:02}.csv", [header, *rows])
        if video:
            write_video(folder / f"video_{number:02}.mp4", steps, number)
    return folder


def write_pitvis_change_points(folder, numbers=(1, 2, 3, 4), *, script=None):
    """Write the PitVQA authors' label files, with the same content as `write_pitvis_release`."""
    step_names, tools = (
        {n: name.replace(" ", "_") for n, name in enumerate(builtin("pitvis").tracks[track].names, 1)}
        for track in ("step", "instrument")
    )
    tools |= {-1: "out_of_patient", -2: "no_secondary_instrument"}
    for number in numbers:
        steps = each_second(script or pitvis_script(number))
        changes = ["int_video,int_time,str_step,int_step"]
        seconds = ["int_video,int_time,str_instrument1,str_instrument2,int_instrument1,int_instrument2"]
        for t, step in enumerate(steps):
            if t == 0 or step != steps[t - 1]:
                name = step_names.get(step, "operation_ended" if t else "operation_not_started")
                changes.append(f"{number},{t},{name},{step}")
            other = 16 if step > 0 else -2
            seconds.append(f"{number},{t},{tools[step]},{tools[other]},{step},{other}")
        write_lines(folder / "steps_csv" / f"steps_{number:02}.csv", changes)
        write_lines(folder / "instruments_csv" / f"instruments_{number:02}.csv", seconds)
    return folder


def write_pitvqa_frames(folder, numbers=(1, 2, 3, 4), *, script=None, missing=()):
    """Write a frame and a written question for each second that has a step, except the `missing` ones."""
    names = builtin("pitvis").tracks["step"].names
    for number in numbers:
        steps, frames = each_second(script or pitvis_script(number)), folder / "images" / f"video_{number:02}"
        frames.mkdir(parents=True)
        for t, picture in enumerate(pictures(steps, number)):
            if steps[t] > 0 and t not in missing:
                Image.fromarray(picture).save(frames / f"{t:05}.png")
                line = f"What is the surgical step of the image?|The step is {names[steps[t] - 1]}"
                write_lines(folder / "qa" / frames.name / f"{t:05}.txt", [line])
    return folder


def write_endovis(folder, numbers=(1, 2, 3, 4), *, frames=10, frame_folder="left_frames"):
    """Write two questions a frame, with answers as sentences and as class names."""
    for number in numbers:
        sequence = folder / f"seq_{number}"
        (sequence / frame_folder).mkdir(parents=True)
        states = [frame // 3 % 2 for frame in range(frames)]
        for frame, picture in enumerate(pictures(states, number)):
            Image.fromarray(picture).save(sequence / frame_folder / f"frame{frame:03}.png")
            state = ("idle", "cutting")[states[frame]]
            answers = {
                "Sentence": ("organ being operated is kidney", f"action done by scissors is {state}"),
                "Classification": ("kidney", state),
            }
            for kind, (organ, action) in answers.items():
                lines = [f"What organ is being operated?|{organ}", f"What is the state of scissors?|{action}"]
                write_lines(sequence / "vqa" / kind / f"frame{frame:03}_QA.txt", lines)
    return folder


def write_jigsaws(folder, surgeons="BCD", *, trials=2, tasks=("Suturing",), cameras=(1, 2)):
    """Write trials of G1, G2, G3 and G11, each about half a second, after 15 unlabelled frames."""
    names = [(task, f"{task}_{who}{n + 1:03}") for task in tasks for who in surgeons for n in range(trials)]
    for number, (task, name) in enumerate(names):
        frames, lines = [-1] * 15, []
        for gesture, length in varied_script((1, 2, 3, 11), number):
            lines.append(f"{len(frames) + 1} {len(frames) + 5 * length} G{gesture} ")
            frames += [gesture] * 5 * length
        write_lines(folder / task / "transcriptions" / f"{name}.txt", lines, "\r\n")
        for camera in cameras:
            path = folder / task / "video" / f"{name}_capture{camera}.avi"
            write_video(path, [*frames, *[-1] * 5], (number, camera), rate=30)
    return folder
