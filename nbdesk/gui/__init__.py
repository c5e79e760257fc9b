"""The window. Its widgets show and ask; the workspace computes, on background lanes."""
