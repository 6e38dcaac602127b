"""Tiny random backbones, saved as the Hub would hold them."""

from dataclasses import replace

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from processing_surgant.processing_surgant import SurgAntProcessor
from processing_surgant.questions import questions_for
from surgant.inference.encoders import load_encoder
from surgant.inference.language_models import join, load_with_tokenizer
from surgant.inference.understanding.words import lexicon
from surgant.procedures import builtin

END = "<|endoftext|>"
CONTEXT = 128
VISION = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}
ENCODERS = ("dinov2", "vit", "clip")
LANGUAGE_MODELS = ("gpt2", "qwen3")


def tokenizer():
    questions = questions_for(builtin("cholec80")).values()
    texts = [text for question in questions for text in (question.template, *question.wordings)]
    texts += [
        "is inspection dissection clipping resection irrigation retrieval grasper hook and scissors"
    ] * 3
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=600, special_tokens=[END], initial_alphabet=alphabet, show_progress=False
    )
    core.train_from_iterator(texts, trainer)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token=END)


def write_language_model(kind, folder):
    words = tokenizer()
    common = {"vocab_size": len(words), "bos_token_id": 0, "eos_token_id": 0, "hidden_size": 32}
    common |= {"num_hidden_layers": 2, "num_attention_heads": 2}
    settings = {
        "gpt2": {"initializer_range": 0.05, "n_positions": CONTEXT},
        "qwen3": {
            "num_key_value_heads": 1,
            "head_dim": 16,
            "intermediate_size": 64,
            "tie_word_embeddings": True,
        },
        "mistral": {"num_key_value_heads": 1, "intermediate_size": 64, "sliding_window": 6},
    }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **common, **settings[kind])
    # Qwen3 is published in bfloat16.
    dtype = torch.bfloat16 if kind == "qwen3" else torch.float32
    model = transformers.AutoModelForCausalLM.from_config(config)
    torch.nn.init.normal_(model.get_output_embeddings().weight, std=0.25)  # frozen, so it bounds the logits
    model.to(dtype).save_pretrained(folder)
    words.save_pretrained(folder)


def write_encoder(kind, folder):
    torch.manual_seed(0)
    if kind == "clip":
        text = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
        vision = VISION | {"intermediate_size": 64}
        config = transformers.CLIPConfig(text_config=text, vision_config=vision, projection_dim=16)
    else:
        config = transformers.AutoConfig.for_model(kind, **VISION, intermediate_size=64)
    transformers.AutoModel.from_config(config).save_pretrained(folder)


def write_sentence_encoder(folder):
    """Its words' vectors are random, so it knows no synonyms."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(lexicon().counts)]
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 96, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes))
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained(folder)


def build(encoder, language_model, procedure, fps, **settings):
    """Return an untrained SurgAnt model and its processor."""
    recogniser, sampling = load_encoder(encoder)
    language, words = load_with_tokenizer(language_model)
    processor = SurgAntProcessor(words, replace(sampling, fps=fps), procedure)
    return join(recogniser, language, words, **settings), processor


def perturb(model, size=0.1):
    """Move every trainable weight, since a fresh adapter changes nothing."""
    generator = torch.Generator().manual_seed(1)
    with torch.no_grad():
        for weight in model.parameters():
            if weight.requires_grad:
                weight += size * torch.randn(weight.shape, generator=generator)
    return model.eval()
