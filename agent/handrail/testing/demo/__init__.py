"""Small jobs for a real browser and a real desktop, with a scripted model."""
