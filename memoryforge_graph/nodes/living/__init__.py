"""The steps of a life that goes on."""
