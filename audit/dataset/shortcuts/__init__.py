"""How a split can be beaten without understanding its queries."""
