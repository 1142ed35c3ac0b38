"""From a problem to a kernel. Start with `pipeline`."""
