"""From a candidate's text to a small tree that the analysis can walk."""
