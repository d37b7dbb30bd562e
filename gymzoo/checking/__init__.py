"""`check_agent`: tests that an agent keeps the contract."""
