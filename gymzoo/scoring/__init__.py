"""`evaluate`: a policy's sampled return, and its exact one."""
