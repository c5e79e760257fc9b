"""The guided start: labelling one message at a time, until more labels would change little."""
