"""Sources and their folders: the tree, what each folder means, and what needs an answer."""
