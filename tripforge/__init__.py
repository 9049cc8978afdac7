"""What a trip is: sandbox, routing, plans, queries, the DSL, the evaluator and the planner."""
