"""Find a student's answers, run them, and give the verdict on each."""
