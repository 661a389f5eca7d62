"""What a sensor is made of, and the threads that carry its live frames."""
