"""Reading sources into a workspace, and following them."""
