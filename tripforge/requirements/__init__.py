"""Reading a program as the requirement that it states."""
