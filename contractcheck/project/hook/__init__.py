"""The `PreToolUse` hook. `payload` and `shell` run for every tool call of an agent, so they import next to nothing."""
