"""Serve lives over OpenAI's protocol, over MCP, and as a web page."""
