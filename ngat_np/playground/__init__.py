"""One web page on which the backward pass can be clicked: see docs/playground.md."""
