"""Trains the second stage: a small encoder, on the labels or on a large teacher's scores."""
