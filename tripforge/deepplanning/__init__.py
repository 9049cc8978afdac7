"""DeepPlanning's travel benchmark: its tasks and tables, the report parser and the scorer."""
