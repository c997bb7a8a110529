"""A page's requests, held before they leave and read as named fields."""
