"""ChinaTravel's translation scripts, with their flags, config keys and files, over our audit, repair and review."""
