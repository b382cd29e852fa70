"""Questions asked of corpora and models: evaluation, audit, explanations, shares."""
