"""Fitting a model to a dataset, part by part. `model.py` gives the order."""
