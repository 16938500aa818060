"""What agents use: the tool, the retriever, the middleware and the persona agent."""
