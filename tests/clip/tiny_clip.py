"""A tiny random CLIP, saved as the Hub would hold it. Its tokens are the built-in sentences' words."""

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel, PreTrainedTokenizerFast

from surgant.procedures import builtin

TOWER = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 3, "num_attention_heads": 2}
END = 1


def tokenizer():
    tracks = [track for name in ("cholec80", "jigsaws") for track in builtin(name).tracks.values()]
    sentences = [sentence for track in tracks for label in track.labels for sentence in label.sentences]
    core = Tokenizer(models.WordLevel(unk_token="<unknown>"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    special = ["<start>", "<end>", "<unknown>"]
    core.train_from_iterator(
        sentences, trainers.WordLevelTrainer(special_tokens=special, show_progress=False)
    )
    core.post_processor = processors.TemplateProcessing(
        "<start> $A <end>", None, [("<start>", 0), ("<end>", END)]
    )
    return PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<end>")


def write_clip(folder):
    words = tokenizer()
    text = TOWER | {"vocab_size": len(words), "bos_token_id": 0, "eos_token_id": END, "pad_token_id": END}
    vision = TOWER | {"image_size": 24, "patch_size": 8}
    torch.manual_seed(0)
    CLIPModel(CLIPConfig(text_config=text, vision_config=vision, projection_dim=16)).save_pretrained(folder)
    words.save_pretrained(folder)
    CLIPImageProcessorPil(size=24, crop_size=24).save_pretrained(folder)
    return folder
