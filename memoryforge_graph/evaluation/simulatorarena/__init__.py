"""User simulation experiments on SimulatorArena."""
