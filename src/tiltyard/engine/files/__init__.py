"""Reading files as people write them, and writing them safely."""
