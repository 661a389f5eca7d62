"""What a training run does. The shipped recipes are the YAML files here."""
