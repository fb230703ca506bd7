"""Saves and loads models."""

from tamiz.models.bundle import SHIPPED, load, load_all, save
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model

__all__ = ["SHIPPED", "Manifest", "Model", "load", "load_all", "save"]
