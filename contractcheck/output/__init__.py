"""Shows reports and graphs to people and to other programs."""
