"""Where labels come from: what happens to mail in its sources, and what that says. Start with rule.py."""
