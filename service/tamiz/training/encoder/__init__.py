"""Trains the second stage: a pretrained encoder, fine-tuned and pruned."""
