"""Rows in from CSV and XLSX, and their results out."""
