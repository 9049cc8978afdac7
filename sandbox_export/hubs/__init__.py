"""Publishing releases to dataset hubs, and fetching from them."""
