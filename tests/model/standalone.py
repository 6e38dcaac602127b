"""Uses a checkpoint as a stranger would, where this project and its other libraries cannot be imported.

Usage: standalone.py CHECKPOINT FRAMES.npy SCRATCH. Writes SCRATCH/results.pt.
"""

import sys

for package in ("surgant", "configuration_surgant", "modeling_surgant", "processing_surgant", "av", "decord"):
    sys.modules[package] = None


def results(folder, frames):
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    inputs = processor(videos=frames[-8:], text=["What is the next phase?", "How much longer?"])
    forecast = model.forecast(
        **processor(videos=frames), times=np.arange(len(frames)) / processor.sampling.fps
    )
    labelled = processor(videos=frames[-8:], text="Why?", answers="Because")
    model(**labelled).loss.backward()
    found = {
        "logits": model(**inputs).logits.detach(),
        "answers": processor.decode_answers(model.generate(**inputs), inputs),
        "forecast": processor.describe(forecast),
        "learning": sorted(name for name, weight in model.named_parameters() if weight.grad is not None),
    }
    return model, processor, found


if __name__ == "__main__":
    import numpy as np
    import torch
    from transformers import AutoModel, AutoProcessor

    checkpoint, frames, scratch = sys.argv[1], np.load(sys.argv[2]), sys.argv[3]
    model, processor, first = results(checkpoint, frames)
    model.save_pretrained(f"{scratch}/again")
    processor.save_pretrained(f"{scratch}/again")
    torch.save([first, results(f"{scratch}/again", frames)[2]], f"{scratch}/results.pt")
