"""Put questions to a population, and check its answers against real ones."""
