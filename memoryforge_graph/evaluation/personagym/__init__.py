"""Role-play experiments on PersonaGym."""
