"""From HTML and its style sheets to the text that a person sees."""
