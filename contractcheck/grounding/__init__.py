"""Whether the program's literals and calls have support outside it: in the task, the registry or earlier output."""
