"""Models that read a timeline: each predictor beside its estimator, and their knowledge."""
