"""Small numerical pieces that compiled code shares."""
