"""The `tiltyard` command."""
