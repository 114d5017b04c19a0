"""Installs R and Java, and runs each in a child process. Knows no model."""
