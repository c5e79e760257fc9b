"""Dialogs. None blocks: each is opened, and answers through a callback."""
