"""The HTTP service: a Flask app around one ``Scorer``, and the gunicorn server that runs it."""
