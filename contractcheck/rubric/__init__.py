"""What must hold: the rules' items and the user's, and how outcomes become a report."""
