"""The papers' systems, in ``recipes``, and the estimators that they are made of.

Users' models are pickles of these classes. So a module, class, parameter or fitted attribute keeps
its name and meaning for good, a new parameter has a default that changes nothing, and ``fit``
copies the word lists that it needs, so that editing a list leaves saved models as they were.
"""
