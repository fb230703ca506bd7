"""One module for each subcommand. Each imports the heavy packages only when it runs."""
