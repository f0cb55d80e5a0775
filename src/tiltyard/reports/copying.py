"""The only script in a report, which a server must be able to allow and yet allow no other."""

from base64 import b64encode
from hashlib import sha256

# The clipboard's own API is missing over plain HTTP, as on a home network.
COPYING = (
    "getSelection().selectAllChildren(this.previousElementSibling);"
    "if(document.execCommand('copy'))this.textContent='Copied'"
)
"""A button's handler, which copies the element before it."""
ALLOWED = f"'unsafe-hashes' 'sha256-{b64encode(sha256(COPYING.encode()).digest()).decode()}'"
"""The `script-src` of a content security policy."""
