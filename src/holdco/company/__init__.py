"""The rules: plain synchronous functions over one transaction."""
