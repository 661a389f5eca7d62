"""psdepth soak: overloads both live nodes with faulty input, and sees that they hold."""
