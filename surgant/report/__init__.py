"""From a video to a timeline, a narrative and a page to review them on."""
