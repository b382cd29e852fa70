"""Estimates from the labels of some authors, sharpened by predictions for all of them."""
