"""What is done with a trained model: scoring it, saving it, predicting and explaining."""
