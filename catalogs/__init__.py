"""What there is to choose from: constraint kinds, profiles, labels and the demo sandbox."""
