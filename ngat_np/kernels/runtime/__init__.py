"""What the kernels run on: the compiler and its cache, vector registers, threads and memory."""
