"""One ray tracer for both cameras, with exact depth, normals and planes."""
