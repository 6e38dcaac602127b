"""Training SurgAnt-ViVQA to answer questions."""
