"""The Quality tab: how well the models sort, and what the threshold costs."""
