"""How well the models do: figures, charts and the report."""
