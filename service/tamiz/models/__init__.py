"""Models: their typed interfaces, their estimators and predictors, and their folders on disk.

An *estimator* is a scikit-learn step. Its ``fit`` makes a *predictor*: plain arrays, with the code
that predicts from them. Serving imports only predictors, and so never scikit-learn.
"""
