"""Training the learned front end, which `livemer train` then reuses."""
