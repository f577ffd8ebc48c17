"""Work that nobody waits for: archiving and compiling after a hook, and `wb watch`."""
