"""What every layer stands on: errors, files, settings, text and secrets."""
