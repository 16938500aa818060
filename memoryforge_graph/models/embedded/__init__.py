"""A language model that runs inside the process, with no key."""
