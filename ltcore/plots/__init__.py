"""Figures. Each function draws on `ax`, or on a new figure, and returns the Axes.

matplotlib is imported only when something is drawn.
"""
