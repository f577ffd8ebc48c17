"""Turning pending runs into lessons. The model proposes edits; code checks them and applies them."""
