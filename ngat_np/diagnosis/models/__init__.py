"""`check_model`: check a user's model on every kind of input, and find the faulty line.

inputs.py makes the inputs, and properties.py checks what a model says of itself. After a failure,
calls.py checks each pair of methods alone, and mending.py looks for the change that mends one.
Where several lines would do, intermediates.py tells which of them is right as it stands.
"""
