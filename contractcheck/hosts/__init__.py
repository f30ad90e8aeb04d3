"""How a runtime presents tools to a program."""
