"""Observe, judge, explain. Kits and bundles carry a copy of this package named `ltcheck`.

It must therefore import only itself, the standard library and numpy. The exceptions load late:
matplotlib for plot questions, and otter in `notebook`.
"""
