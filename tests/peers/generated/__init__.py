"""Seeded random programs and circuits, each with a value that owes nothing to qlathe."""
