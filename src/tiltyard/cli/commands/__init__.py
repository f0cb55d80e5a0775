"""One module a command. `cli.app` lists them."""
