"""Hand-ins as a course's system exports them, and the grade book that goes back to it."""
