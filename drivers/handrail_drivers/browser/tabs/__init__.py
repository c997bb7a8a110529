"""The tabs of a run, with their network traffic, downloads and file choosers."""
