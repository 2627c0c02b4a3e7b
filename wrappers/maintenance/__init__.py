"""Notice that a site has changed, and mend its wrapper."""
