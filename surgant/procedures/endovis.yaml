# EndoVis18-VQA (Seenivasan et al., Surgical-VQA, 2022) has written questions about single frames, and no tracks.
format_version: 1
name: robotic nephrectomy
tracks: {}
