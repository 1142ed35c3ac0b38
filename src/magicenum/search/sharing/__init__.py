"""What runs on an executor's workers. Its path is the same in every release; see `remote`."""
