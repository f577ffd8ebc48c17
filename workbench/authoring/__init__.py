"""Making, adopting, checking, improving and packing skills."""
