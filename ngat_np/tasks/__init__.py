"""What is scored, with which loss and which metric: nodes, links or whole graphs."""
