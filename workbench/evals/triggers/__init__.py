"""Whether the agent picks a skill for the requests that it is meant for, and for no others."""
