"""What people read: the terminal, the tables and the pages."""
