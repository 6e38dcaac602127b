"""Phases that follow from steps, for labels that have no phase track of their own."""

from processing_surgant.procedure import Track
from surgant.data.timeline import Segment, Timeline


def phases_from_steps(steps: Timeline, step_track: Track) -> Timeline:
    """Give each step its label's phase. A step without one keeps the phase it interrupts; gaps stay gaps."""
    phase_of = {label.name: label.phase for label in step_track.labels}
    phases: list[Segment] = []
    for step in steps:
        last = phases[-1] if phases else None
        phase = phase_of[step.label] or (last and last.label)
        if last and (last.end, last.label) == (step.start, phase):
            phases[-1] = last._replace(end=step.end)
        elif phase:
            phases.append(Segment(step.start, step.end, phase))
    return Timeline(phases)
