"""From a brief to a profile, a world and a cast."""
