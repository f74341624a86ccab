"""What is checked before a text is stored: secrets in it, and attempts to steer the agent."""
