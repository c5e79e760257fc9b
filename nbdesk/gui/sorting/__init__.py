"""Accounts, and moving mail where it lives: the preview, filing, the activity, and sorting in the background."""
