"""The review page: an iteration's outputs, grades and benchmark, and the feedback that a person leaves on them."""
