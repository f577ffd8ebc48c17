"""One-line notices for the user, never for the model: what was told, what was learned, and what has stopped.

`mailbox` keeps what waits to be said, `wording` has the sentences, and `learned` reads the lessons that they name.
"""
