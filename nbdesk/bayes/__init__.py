"""Counts, models, calibration and evaluation: arrays in, arrays out."""
