"""What students answered, as records, and a reader for each source of them."""
