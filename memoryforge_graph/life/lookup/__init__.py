"""Look up what a life says about a day or a person."""
