"""What students are given: a folder of files, or one notebook."""
