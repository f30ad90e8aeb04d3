"""What a program does: an abstract interpreter that follows shapes and provenance, and the facts that it finds."""
