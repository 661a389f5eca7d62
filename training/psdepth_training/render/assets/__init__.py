"""What scenes are made of: furniture models and textures."""
