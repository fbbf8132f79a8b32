"""Finding the rest points, face by face, and their kinds."""
