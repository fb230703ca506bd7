"""Runs the Flask app under gunicorn, so that no client can hold up another.

Each worker is an event loop, which takes in whole requests however slowly they come. It answers
light ones on the spot, and hands bulk work to a child process of lower priority. In both
processes, long requests take turns in time slices.

    application -> worker -> connection -> gateway -> (bulk) -> slices -> wsgi -> Flask
"""
