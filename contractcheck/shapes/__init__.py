"""What a value can be, how a JSON Schema says so, and whether one fits the other."""
