"""A workspace's trained models, their verdicts, and model files."""
