"""Pictures as arrays and as files, and maps as colours."""
