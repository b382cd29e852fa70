"""A random encoder that is small enough to build in a test."""

from sociolect.corpus.made_up import made_up_posts


def write_tiny_encoder(folder, seed=0, width=16, layers=4):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    splitter = pre_tokenizers.Whitespace()
    text = " ".join(made_up_posts(12, seed=0)["text"])
    words = [
        "[UNK]",
        "[CLS]",
        "[SEP]",
        *sorted({one for one, _ in splitter.pre_tokenize_str(text)}),
    ]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.add_special_tokens(words[:3])
    tokenizer.pre_tokenizer = splitter
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=width,
        max_position_embeddings=40,
        pad_token_id=None,
    )
    torch.manual_seed(seed)
    BertModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
