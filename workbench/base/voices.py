"""Marks in a run that say whose words follow. Capture writes them, and compiling weighs evidence by them."""

# Opens a line among a run's errors that is the agent's remark, and not a tool's output.
AGENT_SAID = "  - the agent said: "
# Opens a follow-up that the user did not write.
NOT_THE_USER = "(Not the user: "
