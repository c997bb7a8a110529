"""The script format: steps, targets, templates and the YAML file."""
