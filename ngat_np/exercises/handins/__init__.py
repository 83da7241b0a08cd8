"""Grade the hand-ins that a course's system exports, and fill in its grade book."""
