"""What training needs to know about game files."""
