"""Signs of deceit in a message. They need no model, and change no score."""
