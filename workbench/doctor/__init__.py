"""Is it working? Each check says what it found and, if something is wrong, what to do."""
