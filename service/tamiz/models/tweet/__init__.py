"""Models that read one text at a time: each predictor beside its estimator."""
