"""The presets in which someone is travelling: a party is drawn, then its wishes, then a plan that suits them."""
