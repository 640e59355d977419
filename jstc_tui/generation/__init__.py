"""Makes candidates: scenarios and prompts for the model, and `search/` for breadth. It knows no language."""
