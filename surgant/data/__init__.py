"""Cases and their labels, from every layout that users have."""
