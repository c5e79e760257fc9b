"""The Messages tab: finding, reading and labelling."""
