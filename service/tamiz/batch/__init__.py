"""File jobs: from rows to results, on all cores, and on to an output that is whole or absent."""
