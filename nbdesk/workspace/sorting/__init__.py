"""Moving mail to where it belongs, in its own source: the plan, the outbox, and sorting as mail arrives."""
