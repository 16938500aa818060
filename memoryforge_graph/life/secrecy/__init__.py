"""What a secret touches in a life, and the life without it."""
