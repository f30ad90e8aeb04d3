"""What a program will do, in words that a person can approve before it runs."""
