"""Runs the Flask app under gunicorn, so that no client can hold up another.

Each worker is an event loop, which takes in whole requests however slowly they come. It answers
light ones on the spot, and hands bulk work to a child process of lower priority.

    application -> worker -> connection -> gateway -> (bulk) -> wsgi -> the Flask app
"""
