"""The checker of proofs, strategies and witnesses. Behind its front door, it imports only the model."""
