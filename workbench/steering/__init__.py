"""What a person does with lessons: looking into them, taking them back and restoring them."""
