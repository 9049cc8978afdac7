"""The baseline agents. Each is a function from a `Task` to a plan."""
