"""What comes in from users: values, files and code, and the errors that name their mistakes."""
