"""What is known of a value: its shapes, its provenance, and the containers that it lives in."""
