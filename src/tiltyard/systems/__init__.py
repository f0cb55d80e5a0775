"""The shipped combat systems. Each registers through the `tiltyard.systems` entry point."""
