"""Readers and writers of tweet files."""

from tamiz.formats.labels import read_rows
from tamiz.formats.rows import Problem, ReadOptions, Row

__all__ = ["Problem", "ReadOptions", "Row", "read_rows"]
