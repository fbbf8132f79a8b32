"""A sweep file, its points, and the tasks that they become."""
