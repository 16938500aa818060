"""What differs between providers: their settings, token limits, endings and errors."""
