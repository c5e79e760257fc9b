"""From messages to packed tokens: one tokenizer for training, scoring and highlighting."""
