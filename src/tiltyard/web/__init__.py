"""The table in the browser: pages, a JSON API and sockets."""
