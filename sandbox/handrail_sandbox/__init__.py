"""What surrounds a driver: private displays, confinement, the egress proxy and child processes."""
