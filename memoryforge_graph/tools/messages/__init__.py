"""Read, trim and filter what passes between an agent and its model."""
