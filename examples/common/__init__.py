"""What the chat service, the RAG service and the agent share."""
